/* What one iteration of a loop costs on a modelled CPU in the best case, with its data in cache and
 * its branches always going the same way, and how much work it does. Calls are stepped over. */
#pragma once

#include "code/loop_path.h"
#include "pipeline/simulator.h"

/* All per iteration. `loaded`, `stored` and `lanes` measure work: they hardly depend on how the
 * loop was compiled, except that unrolling and vectorizing multiply them. */
typedef struct {
    double loaded, stored; /* bytes that earlier iterations did not load, or store */
    double lanes;          /* arithmetic results, except counters and addresses */
    double cycles;
    double lines;             /* new cache lines touched by strided accesses */
    double scattered;         /* accesses with no constant stride */
    double forwarding_stalls; /* loads that partly overlap a recent store */
    double instructions, vector_instructions;
    double branches, calls;
} LoopCost;

/* `path` must have blocks. One simulator serves any number of loops. */
LoopCost loop_cost(Arena *scratch, Simulator *simulator, const Image *image, const LoopPath *path,
                   IntegerEmulator entry);
