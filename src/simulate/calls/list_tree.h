/* Turns a profile's contexts and counts of calls into a result's tree. */
#pragma once

#include "profile/profile.h"
#include "records/traced/call_tree.h"

typedef struct {
    const CallTree *tree;
    RunCost *inclusive; /* for each of the profile's functions */
    double cut_weight;  /* the part of the run that is below FRAME_OTHER_CALLS */
} ListedTree;

/* A run and its replay meet their processes in different orders, and must give the same tree. */
typedef struct {
    const uint32_t *ranks, *contexts; /* as profile_rank_functions and contexts_order give them */
} TreeOrder;

/* `costs` are those of each context. The tree lives in `arena`, and the rest in `scratch`. */
ListedTree list_tree(Arena *arena, Arena *scratch, const Profile *profile, TreeOrder order,
                     const RunCost *costs);
