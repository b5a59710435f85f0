/* Finds the functions that have been renamed or moved, among those that only one version has. */
#pragma once

#include "diff/static_diff.h"
#include "source/excerpt.h"

typedef struct UnmatchedFunction {
    const char *file, *name;
    int line;
    FunctionVersion version;
    const Signature *signature;
    Snippets text;
    bool is_asked; /* the user wants its file's verdicts */
    struct UnmatchedFunction *counterpart;
} UnmatchedFunction;

typedef LIST(UnmatchedFunction) UnmatchedFunctions;

/* Adds to `swaps` that a caller has given up one callee for another, if that is all that it has. */
void counterparts_note_calls(Arena *arena, FunctionVersion old, FunctionVersion new,
                             StringList *swaps);

/* Sets the counterparts, on both sides. */
void counterparts_find(UnmatchedFunctions *old, UnmatchedFunctions *new, const StringList *swaps);
