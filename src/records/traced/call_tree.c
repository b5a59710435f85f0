#include "records/traced/call_tree.h"

#include <limits.h>

RunCost *call_tree_inclusive(Arena *arena, const CallTree *tree)
{
    RunCost *sums = ARENA_NEW(arena, RunCost, tree->contexts.count);
    for (size_t i = tree->contexts.count; i-- > 0;) {
        const CallContext *context = &tree->contexts.items[i];
        run_cost_add(&sums[i], &context->cost);
        if (context->parent != NO_VALUE)
            run_cost_add(&sums[context->parent], &sums[i]);
    }
    return sums;
}

/* Goes through the tree depth first, and knows which functions and pairs of them are open. */
typedef struct {
    Arena *arena, scratch;
    const CallTree *tree;
    CallSums graph;
    RunCost *inclusive;
    Map arc_indexes, pair_indexes;
    size_t *pairs; /* of each context */
    size_t *open_functions, *open_pairs;
} GraphSummer;

static CallArc *find_arc(GraphSummer *summer, int64_t caller, int64_t line, int64_t callee)
{
    int64_t key[] = {caller, line, callee};
    size_t fresh = summer->graph.arcs.count;
    size_t index = *map_slot(&summer->scratch, &summer->arc_indexes, key, sizeof key, fresh);
    if (index == fresh)
        LIST_PUSH(summer->arena, &summer->graph.arcs,
                  (CallArc){caller, line, callee, NO_VALUE, true});
    return &summer->graph.arcs.items[index];
}

static void open_context(GraphSummer *summer, size_t index)
{
    const CallContext *context = &summer->tree->contexts.items[index];
    run_cost_add(&summer->graph.own[context->function], &context->cost);
    run_cost_add(&summer->graph.total, &context->cost);
    if (summer->open_functions[context->function]++ == 0)
        run_cost_add(&summer->graph.inclusive[context->function], &summer->inclusive[index]);
    if (context->parent == NO_VALUE)
        return;
    int64_t pair[] = {summer->tree->contexts.items[context->parent].function, context->function};
    summer->pairs[index] =
        *map_slot(&summer->scratch, &summer->pair_indexes, pair, sizeof pair, index);
    CallArc *arc = find_arc(summer, pair[0], context->line, pair[1]);
    arc->is_inlined &= context->is_inlined;
    if (summer->open_pairs[summer->pairs[index]]++ == 0)
        run_cost_add(&arc->cost, &summer->inclusive[index]);
}

static void close_context(GraphSummer *summer, size_t index)
{
    const CallContext *context = &summer->tree->contexts.items[index];
    summer->open_functions[context->function]--;
    if (context->parent != NO_VALUE)
        summer->open_pairs[summer->pairs[index]]--;
}

static void walk(GraphSummer *summer)
{
    const CallContext *contexts = summer->tree->contexts.items;
    size_t count = summer->tree->contexts.count;
    /* These hold 1 + an index, and the first child of no context is the first root. */
    size_t *children = ARENA_NEW(&summer->scratch, size_t, count + 1);
    size_t *siblings = ARENA_NEW(&summer->scratch, size_t, count + 1);
    for (size_t i = count; i > 0; i--) {
        siblings[i] = children[contexts[i - 1].parent + 1];
        children[contexts[i - 1].parent + 1] = i;
    }
    for (size_t at = 0; at > 0 || children[0];) {
        size_t child = children[at];
        if (child) {
            children[at] = siblings[child];
            open_context(summer, child - 1);
        } else {
            close_context(summer, at - 1);
        }
        at = child ? child : (size_t)(contexts[at - 1].parent + 1);
    }
}

CallSums call_tree_sum(Arena *arena, const CallTree *tree)
{
    size_t functions = tree->functions.count, contexts = tree->contexts.count;
    GraphSummer summer = {arena, .tree = tree};
    summer.graph.own = ARENA_NEW(arena, RunCost, functions);
    summer.graph.inclusive = ARENA_NEW(arena, RunCost, functions);
    summer.inclusive = call_tree_inclusive(&summer.scratch, tree);
    summer.pairs = ARENA_NEW(&summer.scratch, size_t, contexts);
    summer.open_pairs = ARENA_NEW(&summer.scratch, size_t, contexts);
    summer.open_functions = ARENA_NEW(&summer.scratch, size_t, functions);
    walk(&summer);
    for (size_t i = 0; i < tree->counts.count; i++) {
        const CallCount *calls = &tree->counts.items[i];
        CallArc *arc = find_arc(&summer, calls->caller, calls->line, calls->callee);
        arc->count = (arc->count == NO_VALUE ? 0 : arc->count) + calls->count;
        arc->is_inlined = false;
    }
    arena_free(&summer.scratch);
    return summer.graph;
}

const CallTree *call_tree_scale(Arena *arena, const CallTree *tree, const RunCost *total)
{
    CallTree *copy = ARENA_NEW(arena, CallTree, 1);
    *copy = (CallTree){tree->functions, .counts = tree->counts};
    RunCost sum = {0};
    for (size_t i = 0; i < tree->contexts.count; i++) {
        LIST_PUSH(arena, &copy->contexts, tree->contexts.items[i]);
        run_cost_add(&sum, &tree->contexts.items[i].cost);
    }
    for (int kind = 0; kind < COST_KINDS; kind++) {
        double carry = 0;
        for (size_t i = 0; sum.of[kind] > 0 && i < copy->contexts.count; i++) {
            int64_t *cost = &copy->contexts.items[i].cost.of[kind];
            *cost = round_with_carry((double)*cost * (double)total->of[kind] / (double)sum.of[kind],
                                     &carry);
        }
    }
    return copy;
}

static const JsonColumn context_columns[] = {
    {"parent", offsetof(CallContext, parent), NO_VALUE, INT_MAX},
    {"function", offsetof(CallContext, function), 0, INT_MAX},
    {"line", offsetof(CallContext, line), 0, INT_MAX},
    {"inlined", offsetof(CallContext, is_inlined), 0, 1},
    {"calls", offsetof(CallContext, calls), NO_VALUE, LARGEST_COUNT},
    {"estimated", offsetof(CallContext, is_estimated), 0, 1},
    RUN_COST_COLUMNS(CallContext, "instructions"),
};
static const JsonColumn count_columns[] = {
    {"caller", offsetof(CallCount, caller), 0, INT_MAX},
    {"line", offsetof(CallCount, line), 0, INT_MAX},
    {"callee", offsetof(CallCount, callee), 0, INT_MAX},
    {"count", offsetof(CallCount, count), 0, LARGEST_COUNT},
};
static const JsonLayout context_layout = {context_columns, COUNT_OF(context_columns),
                                          sizeof(CallContext)},
                        count_layout = {count_columns, COUNT_OF(count_columns), sizeof(CallCount)};

json_t *call_tree_to_json(const CallTree *tree)
{
    return json_pack("{si so so so}", "version", CALL_TREE_VERSION, "functions",
                     function_places_to_json(&tree->functions), "stacks",
                     columns_to_json(context_layout, tree->contexts.items, tree->contexts.count),
                     "counts",
                     columns_to_json(count_layout, tree->counts.items, tree->counts.count));
}

static bool is_sound(const CallTree *tree)
{
    int64_t functions = (int64_t)tree->functions.count, all_calls = 0;
    RunCost total = {0};
    for (size_t i = 0; i < tree->contexts.count; i++) {
        const CallContext *context = &tree->contexts.items[i];
        if (context->parent >= (int64_t)i || context->function >= functions ||
            !run_cost_add_checked(&total, &context->cost))
            return false;
    }
    for (size_t i = 0; i < tree->counts.count; i++) {
        const CallCount *calls = &tree->counts.items[i];
        all_calls += calls->count;
        if (calls->caller >= functions || calls->callee >= functions || all_calls > LARGEST_COUNT)
            return false;
    }
    return true;
}

const CallTree *call_tree_from_json(Arena *arena, json_t *object)
{
    CallTree *tree = ARENA_NEW(arena, CallTree, 1);
    tree->contexts.items = columns_from_json(
        arena, context_layout, json_object_get(object, "stacks"), &tree->contexts.count);
    tree->counts.items = columns_from_json(arena, count_layout, json_object_get(object, "counts"),
                                           &tree->counts.count);
    bool ok =
        json_integer_value(json_object_get(object, "version")) == CALL_TREE_VERSION &&
        function_places_from_json(arena, json_object_get(object, "functions"), &tree->functions) &&
        tree->contexts.items && tree->counts.items && is_sound(tree);
    return ok ? tree : NULL;
}
