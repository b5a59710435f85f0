/* Recursion is folded, but only where that hides nothing. If every call since an earlier frame of
 * the same function repeats a pair of caller and callee, then the earlier frame's stack has the
 * same functions and the same pairs, and takes the place of this one. So each edge of the tree is a
 * real call, and the inclusive cost of every function and pair is what it would be without folding.
 */
#include "profile/contexts.h"

#include <stdlib.h>

static uint32_t push_context(ProfileContexts *contexts, ProfileContext context)
{
    if (contexts->count == contexts->capacity) {
        contexts->capacity = 2 * contexts->capacity + 1024;
        contexts->items = heap_resize(contexts->items, contexts->capacity, sizeof context);
    }
    contexts->items[contexts->count] = context;
    return (uint32_t)contexts->count++;
}

/* The one that is found moves to the front. Returns 0 if there is none. */
static uint32_t find_child(ProfileContexts *contexts, uint32_t parent, ContextStep step)
{
    ProfileContext *items = contexts->items;
    for (uint32_t *link = &items[parent].first_child; *link; link = &items[*link].next_sibling) {
        uint32_t child = *link;
        const ContextStep *own = &items[child].step;
        if (own->function != step.function || own->line != step.line ||
            own->is_inlined != step.is_inlined)
            continue;
        *link = items[child].next_sibling;
        items[child].next_sibling = items[parent].first_child;
        return items[parent].first_child = child;
    }
    return 0;
}

static uint32_t add_child(ProfileContexts *contexts, uint32_t parent, ContextStep step)
{
    const ProfileContext *items = contexts->items;
    ProfileContext child = {step, parent, items[parent].depth + 1, (uint32_t)contexts->count,
                            .next_sibling = items[parent].first_child};
    for (uint32_t at = parent; at != ROOT_CONTEXT && !child.is_repeat; at = items[at].parent)
        child.is_repeat = items[at].step.function == step.function &&
                          items[items[at].parent].step.function == items[parent].step.function;
    bool repeats = child.is_repeat;
    for (uint32_t at = parent; repeats; at = items[at].parent) {
        child.anchor = items[at].step.function == step.function ? at : child.anchor;
        repeats = items[at].is_repeat;
    }
    uint32_t index = push_context(contexts, child);
    return contexts->items[parent].first_child = index;
}

void contexts_start(ProfileContexts *contexts)
{
    if (contexts->count == 0)
        push_context(contexts, (ProfileContext){{UINT32_MAX}});
}

uint32_t contexts_add(ProfileContexts *contexts, uint32_t from, ContextStep step)
{
    contexts_start(contexts);
    from = contexts->items[from].anchor;
    uint32_t child = find_child(contexts, from, step);
    return child ? child : add_child(contexts, from, step);
}

/* There is room for half as many again below the stacks that are known. After that, only the root
 * gets more children, and those are no more than the functions. */
static uint32_t enter_when_full(ProfileContexts *contexts, uint32_t from, uint32_t function)
{
    static const ContextStep others = {FUNCTION_OTHER_CALLS};
    uint32_t parent = contexts->items[from].parent;
    if (contexts->items[parent].step.function == FUNCTION_OTHER_CALLS)
        from = contexts->items[parent].parent;
    bool has_room = contexts->count + contexts->cell_count < MOST_CONTEXTS * 3 / 2;
    for (; !has_room && from != ROOT_CONTEXT; from = contexts->items[from].parent) {
        uint32_t known = find_child(contexts, from, others);
        if (known && find_child(contexts, known, (ContextStep){function}))
            break;
    }
    return contexts_add(contexts, contexts_add(contexts, from, others), (ContextStep){function});
}

uint32_t contexts_enter(ProfileContexts *contexts, uint32_t from, ContextStep step)
{
    if (contexts->count + contexts->cell_count < MOST_CONTEXTS)
        return contexts_add(contexts, from, step);
    uint32_t child = find_child(contexts, contexts->items[from].anchor, step);
    return child ? child : enter_when_full(contexts, from, step.function);
}

uint32_t contexts_cell(ProfileContexts *contexts, uint32_t context, uint32_t inline_stack)
{
    uint32_t *first = &contexts->items[context].first_cell;
    for (uint32_t cell = *first; cell; cell = contexts->cells[cell].next)
        if (contexts->cells[cell].inline_stack == inline_stack)
            return cell;
    if (contexts->cell_count + 1 >= contexts->cell_capacity) {
        contexts->cell_capacity = 2 * contexts->cell_capacity + 1024;
        contexts->cells =
            heap_resize(contexts->cells, contexts->cell_capacity, sizeof(ContextCell));
    }
    contexts->cells[++contexts->cell_count] = (ContextCell){context, inline_stack, *first};
    return *first = (uint32_t)contexts->cell_count;
}

uint32_t contexts_common_ancestor(const ProfileContexts *contexts, uint32_t a, uint32_t b)
{
    while (a != b) {
        uint32_t *deeper = contexts->items[a].depth > contexts->items[b].depth ? &a : &b;
        *deeper = contexts->items[*deeper].parent;
    }
    return a;
}

typedef struct {
    const ProfileContext *items;
    const uint32_t *ranks;
} SiblingOrder;

static int64_t rank_of(const SiblingOrder *order, uint32_t function)
{
    return function < FUNCTION_NOT_SAMPLED ? order->ranks[function] : function;
}

static int by_step(const void *left, const void *right, void *context)
{
    const SiblingOrder *order = context;
    ContextStep a = order->items[*(const uint32_t *)left].step,
                b = order->items[*(const uint32_t *)right].step;
    if (a.function != b.function)
        return rank_of(order, a.function) < rank_of(order, b.function) ? -1 : 1;
    return a.line != b.line ? a.line - b.line : a.is_inlined - b.is_inlined;
}

const uint32_t *contexts_order(Arena *arena, const ProfileContexts *contexts, const uint32_t *ranks)
{
    uint32_t *order = ARENA_NEW(arena, uint32_t, contexts->count);
    for (size_t i = 0, end = 1; i < contexts->count; i++) {
        size_t first = end;
        for (uint32_t child = contexts->items[order[i]].first_child; child;
             child = contexts->items[child].next_sibling)
            order[end++] = child;
        qsort_r(order + first, end - first, sizeof *order, by_step,
                &(SiblingOrder){contexts->items, ranks});
    }
    return order;
}

void contexts_free(ProfileContexts *contexts)
{
    free(contexts->items);
    free(contexts->cells);
    *contexts = (ProfileContexts){0};
}
