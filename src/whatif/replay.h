/* A trace on the timing model: as it is, in the best case, or as it might be after a fix. */
#pragma once

#include "facts/experiment.h"
#include "whatif/miss_model.h"

typedef struct {
    const Op *op;
    double slots[SLOT_KIND_COUNT];
} OpCost;

/* For one call. */
typedef struct {
    double cycles;
    double slots[SLOT_KIND_COUNT];
    double (*loops)[SLOT_KIND_COUNT]; /* the slots of each, with those inside it */
    LIST(OpCost) ops;
} ReplayCost;

/* The result lives in `arena`. */
ReplayCost replay_trace(Arena *arena, const WalkTrace *trace, const Image *image, const Cpu *cpu,
                        Experiment experiment);

/* The cycles of the library's function or the `rep` that ends a block, which the model does not
 * see.
 */
double execution_library_cycles(const BlockExecution *execution, const Cpu *cpu, bool is_best_case);
