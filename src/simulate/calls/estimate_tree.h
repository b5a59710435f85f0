/* Scales the sampled calling contexts to the whole run. */
#pragma once

#include "simulate/calls/list_tree.h"

typedef struct {
    ListedTree listed;
    bool *was_open; /* for each of the profile's functions: as homes_was_open */
} EstimatedTree;

/* Call this once the sites have their `later` costs. `own` has the cycles, kernel cycles and
 * instructions of each of the profile's functions, which its contexts will add up to. The tree
 * lives in `arena`, and the rest in `scratch`. */
EstimatedTree estimate_tree(Arena *arena, Arena *scratch, Profile *profile, const RunCost *own);
