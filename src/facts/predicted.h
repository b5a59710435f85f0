/* The facts that a network expects of code that has not run. The record lives in an arena. */
#pragma once

#include "records/fact_labels.h"

/* How unevenly a function's instructions run is hard to foresee, so where its slots are said to go,
 * each instruction counts for this power of its executions. */
#define PREDICTED_EVENNESS 0.7

typedef struct {
    float runs;                /* in one call of the function that the compiler emitted */
    float slots[SHARE_COUNT];  /* its part of that function's */
    float taken, mispredicts;  /* for each execution of a branch, and 0 for anything else */
    float misses[MISS_LEVELS]; /* likewise for an access that is not to the stack */
    float trips;               /* of its innermost loop, or 0 */
} PredictedInstruction;

/* One that the compiler emitted. */
typedef struct {
    float shares[SHARE_COUNT];
    float heat; /* from 0 to 1: how likely it is to be hot, by its own looks alone */
} PredictedFunction;

/* Of one compiled file. */
typedef struct {
    PredictedFunction *functions;       /* as in its graph */
    PredictedInstruction *instructions; /* by function, then by block */
} PredictedFacts;
