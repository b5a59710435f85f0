/* Edits to numbers and data, which can change the work without changing any instruction's kind. */
#pragma once

#include "carry/program.h"

/* Another number in the control of a loop. */
typedef struct {
    uint32_t first_word, word; /* the loop's keyword and the number, in the new version */
    double ratio;              /* of the larger number to the smaller */
} ChangedBound;

typedef struct {
    LIST(ChangedBound) bounds;
    uint32_t
        anywhere; /* a new word that is another literal in a function that ran; or CARRY_NONE */
    bool data_differs; /* an initial value or a number outside functions does */
} ChangedConstants;

/* In `arena`. */
ChangedConstants constants_compare(Arena *arena, const CarryProgram programs[2]);
