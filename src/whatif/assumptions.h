/* What a what-if replay assumes about the data, and how that is told to the user. */
#pragma once

#include "facts/predicted.h"
#include "whatif/whatif.h"

/* What a user may say in place of the usual assumptions. */
typedef struct {
    const Cpu *cpu;
    AssumedValues values;
    int64_t size; /* of all else; 0 to choose one */
    bool cached, predictable;
    bool has_sizes; /* the user has given some of those values, or `size` */
    /* What a network expects of an instruction, in place of the worst case; or NULL. */
    const PredictedInstruction *(*predicted)(const void *context, const Op *op);
    const void *predictor; /* its context */
} Assumptions;

/* As in "large data and unpredictable branches". */
const char *assumptions_describe(const Assumptions *assumptions);
/* Puts what is predicted in place of `worst`, takes out what the assumptions rule out, and replays
 * it again if there was any of either. */
void assumptions_apply(const Assumptions *assumptions, const FunctionAnalysis *analysis,
                       Scenario *worst);
/* The sizes that a loop rests on, as in "n = 2,048, taps = 32". In `arena`. */
const char *assumed_sizes_describe(Arena *arena, const SyntheticInputs *synthetic,
                                   const WalkTrace *trace, uint32_t loop);
/* Appends the names of the assumed values that `synthetic` has. */
void assumptions_list_used(Arena *arena, const Assumptions *assumptions,
                           const SyntheticInputs *synthetic, StringList *used);
