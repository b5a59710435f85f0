/* A run's calling-context tree, and its counts of calls. docs/formats.md describes their JSON. All
 * parts live in the arena of whoever made the tree. */
#pragma once

#include "records/function_place.h"
#include "records/traced/run_cost.h"

enum { CALL_TREE_VERSION = 1 };

/* The frames that stand for others. */
#define FRAME_NOT_SAMPLED "[not sampled]"
#define FRAME_OTHER_CALLS "[other calls]"

/* A function on one stack. Its own index is above that of its parent. */
typedef struct {
    int64_t parent; /* NO_VALUE for the outermost */
    int64_t function;
    int64_t line; /* of the call, in the parent's function; 0 if unknown */
    int64_t is_inlined;
    int64_t calls;        /* its part of a CallCount; or NO_VALUE */
    int64_t is_estimated; /* that part is from the sample */
    RunCost cost;         /* of its own code */
} CallContext;

/* How often one line called a function or jumped to it, over the whole run. It is exact. */
typedef struct {
    int64_t caller, line, callee, count;
} CallCount;

typedef struct {
    FunctionPlaces functions;
    LIST(CallContext) contexts;
    LIST(CallCount) counts;
} CallTree;

/* All that passes between a line and a function that it calls or inlines. */
typedef struct {
    int64_t caller, line, callee;
    int64_t count;      /* NO_VALUE if no call was counted */
    int64_t is_inlined; /* wherever it was seen */
    /* Of the callee with all that it calls. Under recursion it counts once for each pair of caller
     * and callee, on the line of the outermost such call. */
    RunCost cost;
    int64_t is_rough; /* that cost rests on few windows */
} CallArc;

/* The tree, summed by function and by arc. */
typedef struct {
    RunCost total;
    RunCost *own, *inclusive; /* for each function; recursion counts once */
    LIST(CallArc) arcs;
} CallSums;

CallSums call_tree_sum(Arena *arena, const CallTree *tree);
/* Each context's cost with that of all below it. */
RunCost *call_tree_inclusive(Arena *arena, const CallTree *tree);
/* A copy whose cycles, kernel cycles and instructions add up to those of `total`, and whose slots
 * of each kind do too unless it has none of that kind. */
const CallTree *call_tree_scale(Arena *arena, const CallTree *tree, const RunCost *total);

json_t *call_tree_to_json(const CallTree *tree);
/* NULL unless `object` is such JSON. */
const CallTree *call_tree_from_json(Arena *arena, json_t *object);
