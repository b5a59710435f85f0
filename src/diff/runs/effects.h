/* Splits the difference between two runs into the effect of the edit, and luck. */
#pragma once

#include "diff/runs/pairing.h"
#include "records/diff.h"

typedef struct {
    const Result *of[SIDE_COUNT];
    double cycles[SIDE_COUNT]; /* of each whole run, the kernel's included */
    double threshold;
    /* The part by which any count may be off, in runs that record nothing of their own error. */
    double blur;
    bool is_steady, is_same_code;
    bool has_edit; /* as effects_find_edit says */
} RunPair;

/* Whether any function of the program's own may have run other code, or done other work. */
bool effects_find_edit(const RunPair *runs, const FunctionPairs *pairs);

/* What the functions add up to, in cycles. Zeroed is empty. */
typedef struct {
    double luck;
    double fetch;              /* the Front-End time in the effect that may be luck after all */
    Batches lucky[SIDE_COUNT]; /* of the functions whose luck is set aside */
} EffectSums;

/* With its verdict, and a change that lacks only its causes. It adds to `sums`. */
FunctionDiff effect_of_function(Arena *arena, const RunPair *runs, const FunctionPair *pair,
                                EffectSums *sums);
/* Both runs must have a total. */
const FunctionDiff *effect_of_run(Arena *arena, const RunPair *runs, const EffectSums *sums);
