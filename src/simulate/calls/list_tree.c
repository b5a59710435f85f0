/* A line's count of calls is exact, but a stack's part of it is known only if the startup saw all
 * the calls, or if no other stack can lead to that line. Otherwise it is estimated, if the windows
 * saw enough of them. */
#include "simulate/calls/list_tree.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_SAMPLED_CALLS = 20 };

typedef struct {
    const InlineStack *inline_stack; /* of all the instructions that make the calls; or NULL */
    double calls[PART_COUNT], carry;
} SharedCount;

typedef struct {
    Arena *arena;
    Arena *scratch;
    const Profile *profile;
    TreeOrder order;
    CallTree *tree;
    Map function_indexes, count_indexes;
    LIST(const ProfileContext *) sources; /* of the tree's contexts */
    LIST(SharedCount) shared;             /* for each of its counts */
} TreeWriter;

static int64_t list_function(TreeWriter *writer, uint32_t index)
{
    size_t fresh = writer->tree->functions.count;
    size_t place =
        *map_slot(writer->scratch, &writer->function_indexes, &index, sizeof index, fresh);
    if (place == fresh)
        LIST_PUSH(writer->arena, &writer->tree->functions,
                  index == FUNCTION_OTHER_CALLS ? (FunctionPlace){FRAME_OTHER_CALLS, "", ""}
                  : index == FUNCTION_NOT_SAMPLED
                      ? (FunctionPlace){FRAME_NOT_SAMPLED, "", ""}
                      : profile_function_place(writer->arena, writer->profile, index));
    return (int64_t)place;
}

/* Those with no cost in or below them are left out. */
static void list_contexts(TreeWriter *writer, const RunCost *costs)
{
    const ProfileContexts *contexts = &writer->profile->contexts;
    Arena *scratch = writer->scratch;
    int64_t *places = ARENA_NEW(scratch, int64_t, contexts->count + 1);
    for (size_t i = contexts->count; i-- > 1;) {
        for (int kind = 0; kind < COST_KINDS; kind++)
            places[i] |= costs[i].of[kind] > 0;
        places[contexts->items[i].parent] |= places[i];
    }
    places[ROOT_CONTEXT] = NO_VALUE;
    for (size_t place = 1; place < contexts->count; place++) {
        uint32_t i = writer->order.contexts[place];
        const ProfileContext *context = &contexts->items[i];
        if (!places[i])
            continue;
        places[i] = (int64_t)writer->tree->contexts.count;
        LIST_PUSH(writer->arena, &writer->tree->contexts,
                  (CallContext){places[context->parent],
                                list_function(writer, context->step.function), context->step.line,
                                context->step.is_inlined, NO_VALUE, false, costs[i]});
        LIST_PUSH(scratch, &writer->sources, context);
    }
}

static int by_arc(const void *left, const void *right, void *context)
{
    const ProfileCalls *a = left, *b = right;
    const uint32_t *ranks = ((const TreeWriter *)context)->order.ranks;
    uint32_t first = ranks[inline_stack_innermost(a->site->inline_stack)],
             second = ranks[inline_stack_innermost(b->site->inline_stack)];
    return first != second                  ? (int)first - (int)second
           : a->site->line != b->site->line ? a->site->line - b->site->line
                                            : (int)ranks[a->callee] - (int)ranks[b->callee];
}

static void list_counts(TreeWriter *writer)
{
    const Profile *profile = writer->profile;
    CallTree *tree = writer->tree;
    size_t count = profile->calls.count;
    ProfileCalls *sorted = ARENA_NEW(writer->scratch, ProfileCalls, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = profile->calls.items[i];
    qsort_r(sorted, count, sizeof *sorted, by_arc, writer);
    for (const ProfileCalls *calls = sorted; calls < sorted + count; calls++) {
        CallCount key = {list_function(writer, inline_stack_innermost(calls->site->inline_stack)),
                         calls->site->line};
        key.callee = list_function(writer, calls->callee);
        size_t index = *map_slot(writer->scratch, &writer->count_indexes, &key, sizeof key,
                                 tree->counts.count);
        if (index == tree->counts.count) {
            LIST_PUSH(writer->arena, &tree->counts, key);
            LIST_PUSH(writer->scratch, &writer->shared, (SharedCount){calls->site->inline_stack});
        }
        if (writer->shared.items[index].inline_stack != calls->site->inline_stack)
            writer->shared.items[index].inline_stack = NULL;
        tree->counts.items[index].count += (int64_t)calls->count;
    }
}

/* NULL if the calls that lead to the context were not counted. */
static SharedCount *find_shared(const TreeWriter *writer, const CallContext *context)
{
    if (context->parent == NO_VALUE || context->is_inlined)
        return NULL;
    CallCount key = {writer->tree->contexts.items[context->parent].function, context->line,
                     context->function};
    size_t index;
    return map_find(&writer->count_indexes, &key, sizeof key, &index) ? &writer->shared.items[index]
                                                                      : NULL;
}

static void set_calls(const TreeWriter *writer, size_t index, SharedCount *shared, bool has_all)
{
    CallContext *context = &writer->tree->contexts.items[index];
    const ProfileContext *source = writer->sources.items[index];
    int64_t count = writer->tree->counts.items[shared - writer->shared.items].count;
    double later = (double)count - shared->calls[PART_STARTUP];
    if (has_all) {
        context->calls = count;
    } else if (later <= 0 && source->calls[PART_STARTUP] > 0) {
        context->calls = llround(source->calls[PART_STARTUP]);
    } else if (source->sampled_calls >= FEWEST_SAMPLED_CALLS) {
        double part = (source->calls[PART_WINDOWS] + source->calls[PART_BURSTS]) /
                      (shared->calls[PART_WINDOWS] + shared->calls[PART_BURSTS]);
        context->calls =
            round_with_carry(source->calls[PART_STARTUP] + later * part, &shared->carry);
        context->is_estimated = true;
    }
}

static void share_out_calls(const TreeWriter *writer)
{
    const CallTree *tree = writer->tree;
    size_t *callers = ARENA_NEW(writer->scratch, size_t, tree->functions.count);
    bool *is_only = ARENA_NEW(writer->scratch, bool, tree->contexts.count); /* of its code */
    for (size_t i = 0; i < tree->counts.count; i++)
        callers[tree->counts.items[i].callee]++;
    for (size_t i = 0; i < tree->contexts.count; i++) {
        SharedCount *shared = find_shared(writer, &tree->contexts.items[i]);
        for (RunPart part = 0; shared && part < PART_COUNT; part++)
            shared->calls[part] += writer->sources.items[i]->calls[part];
    }
    for (size_t i = 0; i < tree->contexts.count; i++) {
        const CallContext *context = &tree->contexts.items[i];
        SharedCount *shared = find_shared(writer, context);
        bool has_all = shared && shared->inline_stack && is_only[context->parent];
        is_only[i] = context->parent == NO_VALUE ? callers[context->function] == 0
                     : context->is_inlined       ? is_only[context->parent]
                                                 : has_all && callers[context->function] == 1;
        if (shared)
            set_calls(writer, i, shared, has_all);
    }
}

ListedTree list_tree(Arena *arena, Arena *scratch, const Profile *profile, TreeOrder order,
                     const RunCost *costs)
{
    TreeWriter writer = {arena, scratch, profile, order, ARENA_NEW(arena, CallTree, 1)};
    list_contexts(&writer, costs);
    list_counts(&writer);
    share_out_calls(&writer);

    ListedTree listed = {writer.tree, ARENA_NEW(scratch, RunCost, profile->functions.count)};
    CallSums graph = call_tree_sum(scratch, writer.tree);
    uint32_t others = FUNCTION_OTHER_CALLS;
    size_t place;
    for (uint32_t i = 0; i < profile->functions.count; i++)
        if (map_find(&writer.function_indexes, &i, sizeof i, &place))
            listed.inclusive[i] = graph.inclusive[place];
    if (map_find(&writer.function_indexes, &others, sizeof others, &place))
        listed.cut_weight =
            (double)run_cost_time(&graph.inclusive[place]) / (double)run_cost_time(&graph.total);
    return listed;
}
