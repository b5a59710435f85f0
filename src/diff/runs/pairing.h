/* Which function of one run is which of another. */
#pragma once

#include "records/result.h"

enum { OLD, NEW, SIDE_COUNT };

typedef struct {
    const FunctionResult *of[SIDE_COUNT]; /* one may be NULL */
    bool is_ambiguous;                    /* it is, though that run has a function of this name */
} FunctionPair;

typedef LIST(FunctionPair) FunctionPairs;

/* Each function of either run is in one pair. They live in `arena`. */
FunctionPairs pair_functions(Arena *arena, const Result *const runs[SIDE_COUNT]);
