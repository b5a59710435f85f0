/* What one iteration of a loop costs on a modelled CPU, if its data are in cache and its branches
 * always go the same way, and how much work that iteration gets done. Calls are stepped over. */
#pragma once

#include "code/loop_path.h"
#include "pipeline/simulator.h"

/* All for one path. The three measures of work hardly change with how the loop was compiled, but
 * for the number of the source's iterations that an iteration holds. */
typedef struct {
    double loaded, stored; /* bytes that earlier iterations did not load, or store */
    double lanes;          /* results of arithmetic, less that which counts and addresses */
    double cycles;
    double lines;             /* of cache, that accesses with a fixed step are the first to touch */
    double scattered;         /* accesses with no fixed step */
    double forwarding_stalls; /* loads that overlap a recent store, which cannot be forwarded to
                                 them */
    double instructions, vector_instructions;
    double branches, calls;
} LoopCost;

/* `path` has blocks. One simulator serves any number of loops. */
LoopCost loop_cost(Arena *scratch, Simulator *simulator, const Image *image, const LoopPath *path,
                   IntegerEmulator entry);
