/* The calling contexts that a traced run's sample has been in, summed over its threads and
 * processes, and what it cost in each. */
#pragma once

#include "base/arena.h"
#include "profile/sampled_cost.h"

#include <stddef.h>
#include <stdint.h>

/* Context 0 is the root, and is of no function. A context comes after its parent. */
enum { ROOT_CONTEXT };

/* In place of a function's index, for the frames of records/traced/call_tree.h. */
#define FUNCTION_OTHER_CALLS (UINT32_MAX - 1)
#define FUNCTION_NOT_SAMPLED (UINT32_MAX - 2)

/* The way from a context to one of its children. */
typedef struct {
    uint32_t function;
    int line;
    bool is_inlined;
} ContextStep;

/* The startup is timed in full. The windows are weighted by how sparse they were, and
 * those of bursts, which come between untraced stretches, are kept apart. */
typedef enum { PART_STARTUP, PART_WINDOWS, PART_BURSTS, PART_COUNT } RunPart;

typedef struct {
    ContextStep step;
    uint32_t parent, depth;
    uint32_t anchor; /* the context that has its children: itself, or under recursion an ancestor */
    bool is_repeat;  /* an ancestor has the same caller and callee */
    uint32_t first_child, next_sibling, first_cell; /* or 0 */
    uint32_t sampled_calls;                         /* in the windows */
    double calls[PART_COUNT];
} ProfileContext;

/* The code of one inline stack, in the context of the function that holds it. */
typedef struct {
    uint32_t context, inline_stack, next;
    SampledCost costs[PART_COUNT]; /* their `passes` count instructions */
    double kernel_cycles;
} ContextCell;

/* Instructions of an inline stack that ran untraced, somewhere in or below a context. */
typedef struct {
    uint32_t context, inline_stack;
    double instructions;
} UntracedWork;

enum { MOST_CONTEXTS = 500 * 1000 /* with their cells */ };

/* Zeroed is empty. The owner calls contexts_free. Growing moves the items. Cell 0 is unused. */
typedef struct {
    ProfileContext *items;
    size_t count, capacity;
    ContextCell *cells;
    size_t cell_count, cell_capacity;
} ProfileContexts;

/* Adds the root, unless a step has done so. */
void contexts_start(ProfileContexts *contexts);
/* The context that a step leads to. Past MOST_CONTEXTS, a new one goes below FUNCTION_OTHER_CALLS,
 * which stands for the frames that are left out. */
uint32_t contexts_enter(ProfileContexts *contexts, uint32_t from, ContextStep step);
/* The same with no limit, for when the run is over. */
uint32_t contexts_add(ProfileContexts *contexts, uint32_t from, ContextStep step);
/* Finds or adds a cell, and returns its index. */
uint32_t contexts_cell(ProfileContexts *contexts, uint32_t context, uint32_t inline_stack);
uint32_t contexts_common_ancestor(const ProfileContexts *contexts, uint32_t a, uint32_t b);
/* The indexes of all of them, level by level, and children by their functions' `ranks`. */
const uint32_t *contexts_order(Arena *arena, const ProfileContexts *contexts,
                               const uint32_t *ranks);
void contexts_free(ProfileContexts *contexts);
