/* What a what-if replay assumes about the data, and how that is told to the user. */
#pragma once

#include "whatif/whatif.h"

/* What a user may say in place of the usual assumptions. */
typedef struct {
    const Cpu *cpu;
    AssumedValues values;
    int64_t size; /* of all else; 0 to choose one */
    bool cached, predictable;
} Assumptions;

/* As in "large data and unpredictable branches". */
const char *assumptions_describe(const Assumptions *assumptions);
/* Takes out of `worst` what the assumptions rule out, and replays it again if there was any. */
void assumptions_apply(const Assumptions *assumptions, const FunctionAnalysis *analysis,
                       Scenario *worst);
/* The sizes that a loop rests on, as in "n = 2,048, taps = 32". In `arena`. */
const char *assumed_sizes_describe(Arena *arena, const SyntheticInputs *synthetic,
                                   const WalkTrace *trace, uint32_t loop);
/* Appends the names of the assumed values that `synthetic` has. */
void assumptions_list_used(Arena *arena, const Assumptions *assumptions,
                           const SyntheticInputs *synthetic, StringList *used);
