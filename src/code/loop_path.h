/* One way round a loop, and the state in which the loop is entered. */
#pragma once

#include "code/integer_emulator.h"

typedef struct {
    const CfgBlock *block;
    size_t first, end; /* among the round's instructions */
    bool may_leave;    /* it can leave the loop */
    bool chooses;      /* it has several ways on within the loop */
} Leg;

typedef struct {
    LIST(Leg) legs; /* from the header; none if the loop is too long to follow */
    LIST(Decoded) instructions;
} Round;

/* The way with the most instructions, which is the one that every build of a loop has in common. It
 * passes once through any loop inside. */
Round round_find(Arena *arena, const Image *image, const CfgFunction *function, uint32_t loop);

/* The state at the start of each loop, as the blocks that dominate it leave it. In `arena`. */
Machine *rounds_entries(Arena *arena, const Image *image, const CfgFunction *function);

/* How often the loop goes round each time that it is entered, or 0 if the code does not say. */
double round_trips(const Round *round, Machine entry);
