#include "report/stacks/run_stacks.h"

#include "report/labels.h"

#include <math.h>
#include <string.h>

static const double million = 1e6;

const EventNames stack_events[STACK_EVENT_COUNT] = {
#define X(constant, name, title, word) {name, title, word},
    STACK_EVENTS(X)
#undef X
};

int64_t stack_event_value(const RunCost *cost, StackEvent event)
{
    static const SlotKind halves[] = {SLOT_FETCH_LATENCY, SLOT_FETCH_BANDWIDTH, SLOT_MEMORY,
                                      SLOT_CORE};
    return event == STACK_TIME           ? run_cost_time(cost)
           : event == STACK_KERNEL       ? cost->of[COST_KERNEL_CYCLES]
           : event == STACK_INSTRUCTIONS ? cost->of[COST_INSTRUCTIONS]
           : event >= STACK_FETCH_LATENCY
               ? cost->of[halves[event - STACK_FETCH_LATENCY]]
               : run_cost_of_share(cost, (Share)(event - STACK_RETIRING));
}

bool run_has_stacks(const Result *result)
{
    return result->calls ||
           (result_origin(result) == ORIGIN_CLOCK && result->clock->stacks.count > 0);
}

/* Builds a tree in which a function has one context below each parent. */
typedef struct {
    Arena *arena;
    CallTree *tree;
    Map indexes;
} TreeBuilder;

static int64_t enter(TreeBuilder *builder, int64_t parent, int64_t function)
{
    int64_t key[] = {parent, function};
    size_t fresh = builder->tree->contexts.count;
    size_t index = *map_slot(builder->arena, &builder->indexes, key, sizeof key, fresh);
    if (index == fresh)
        LIST_PUSH(builder->arena, &builder->tree->contexts,
                  (CallContext){parent, function, .calls = NO_VALUE});
    return (int64_t)index;
}

static int64_t add_root(TreeBuilder *builder, FunctionPlace place, RunCost cost)
{
    LIST_PUSH(builder->arena, &builder->tree->functions, place);
    int64_t root = enter(builder, NO_VALUE, (int64_t)builder->tree->functions.count - 1);
    builder->tree->contexts.items[root].cost = cost;
    return root;
}

const CallTree *stacks_merge_lines(Arena *arena, const CallTree *tree)
{
    TreeBuilder builder = {arena, ARENA_NEW(arena, CallTree, 1)};
    int64_t *merged = ARENA_NEW(arena, int64_t, tree->contexts.count);
    builder.tree->functions = tree->functions;
    for (size_t i = 0; i < tree->contexts.count; i++) {
        const CallContext *own = &tree->contexts.items[i];
        int64_t fresh = (int64_t)builder.tree->contexts.count;
        merged[i] = enter(&builder, own->parent == NO_VALUE ? NO_VALUE : merged[own->parent],
                          own->function);
        CallContext *sum = &builder.tree->contexts.items[merged[i]];
        sum->is_inlined = own->is_inlined && (merged[i] == fresh || sum->is_inlined);
        sum->is_estimated |=
            own->is_estimated ||
            (merged[i] != fresh && (own->calls == NO_VALUE || sum->calls == NO_VALUE));
        if (own->calls != NO_VALUE)
            sum->calls =
                llround(fmin((double)own->calls + fmax((double)sum->calls, 0), LARGEST_COUNT));
        run_cost_add(&sum->cost, &own->cost);
    }
    return builder.tree;
}

static RunCost cost_of_weight(ClockWeight weight, double whole)
{
    return (RunCost){{[COST_CYCLES] = llround(fmax(weight.all - weight.kernel, 0) * whole),
                      [COST_KERNEL_CYCLES] = llround(weight.kernel * whole)}};
}

/* What the parts leave of the total goes to one more frame, and what rounding adds is taken off. */
static const CallTree *fit_to_total(TreeBuilder *builder, RunCost total, const char *name_of_rest)
{
    RunCost rest = total;
    for (size_t i = 0; i < builder->tree->contexts.count; i++)
        for (int kind = 0; kind < COST_KINDS; kind++)
            rest.of[kind] -= llround(fmin((double)rest.of[kind],
                                          (double)builder->tree->contexts.items[i].cost.of[kind]));
    if (run_cost_time(&rest) > 0 || rest.of[COST_INSTRUCTIONS] > 0)
        add_root(builder, (FunctionPlace){name_of_rest, "", ""}, rest);
    return call_tree_scale(builder->arena, builder->tree, &total);
}

static void take_clock(TreeBuilder *builder, const ClockProfile *clock, RunStacks *stacks)
{
    double whole = isnan(clock->seconds) ? million : fmin(clock->seconds, million) * million;
    for (size_t i = 0; i < clock->functions.count; i++) {
        const ClockFunction *function = &clock->functions.items[i];
        if (clock->stacks.count > 0)
            LIST_PUSH(builder->arena, &builder->tree->functions, function->place);
        else
            add_root(builder, function->place, cost_of_weight(function->weight, whole));
    }
    int64_t cut = NO_VALUE;
    for (const ClockStack *stack = clock->stacks.items;
         stack < clock->stacks.items + clock->stacks.count; stack++) {
        if (stack->is_cut && cut == NO_VALUE)
            cut = add_root(builder, (FunctionPlace){"[unknown callers]", "", ""}, (RunCost){0});
        int64_t context = stack->is_cut ? cut : NO_VALUE;
        for (size_t i = 0; i < stack->functions.count; i++)
            context = enter(builder, context, stack->functions.items[i]);
        RunCost cost = cost_of_weight(stack->weight, whole);
        run_cost_add(&builder->tree->contexts.items[context].cost, &cost);
    }
    stacks->tree =
        fit_to_total(builder, cost_of_weight((ClockWeight){1, clock->kernel}, whole), "[other]");
    stacks->unit = isnan(clock->seconds) ? "millionths" : "microseconds";
    stacks->has[STACK_KERNEL] = true;
}

/* An export that has no cycles is weighed in millionths. */
static void take_functions(TreeBuilder *builder, const Result *result, RunStacks *stacks)
{
    bool has_cycles = true, has_instructions = true, has_level_2 = true;
    const FunctionResult *first = result->functions.items, *end = first + result->functions.count;
    for (const FunctionResult *function = first; function < end; function++) {
        has_cycles &= function->cycles != COUNT_UNKNOWN;
        has_instructions &= function->instructions != COUNT_UNKNOWN;
        has_level_2 &= function->shares.has_level_2 && !isnan(function->shares.fetch_latency) &&
                       !isnan(function->shares.memory);
    }
    for (const FunctionResult *function = first; !result->calls && function < end; function++)
        add_root(builder, result_place_of(function),
                 run_cost_from_shares(
                     &function->shares,
                     has_cycles ? function->cycles : (uint64_t)llround(million * function->weight),
                     function->kernel_cycles, has_instructions ? function->instructions : 0));
    stacks->tree = result->calls ? result->calls
                   : result->total
                       ? fit_to_total(builder, result_total_cost(result->total), "[other]")
                       : builder->tree;
    stacks->unit = has_cycles ? "cycles" : "millionths";
    stacks->has[STACK_KERNEL] = result_has_kernel(result);
    stacks->has[STACK_INSTRUCTIONS] = has_instructions;
    for (StackEvent event = STACK_RETIRING; event < STACK_EVENT_COUNT; event++)
        stacks->has[event] = event < STACK_FETCH_LATENCY || has_level_2;
}

RunStacks run_stacks_make(Arena *arena, const Result *result, bool full_names)
{
    RunStacks stacks = {result, .has = {[STACK_TIME] = true}};
    TreeBuilder builder = {arena, ARENA_NEW(arena, CallTree, 1)};
    if (result_origin(result) == ORIGIN_CLOCK)
        take_clock(&builder, result->clock, &stacks);
    else
        take_functions(&builder, result, &stacks);
    stacks.labels =
        labels_make(arena, stacks.tree->functions.items, stacks.tree->functions.count, full_names);
    return stacks;
}

bool stack_event_parse(const char *name, const bool has[STACK_EVENT_COUNT], StackEvent *event,
                       Error *error)
{
    for (*event = STACK_TIME; *event < STACK_EVENT_COUNT; ++*event)
        if (!name || (has[*event] && strcmp(name, stack_events[*event].name) == 0))
            return true;
    Buffer known = {0};
    for (StackEvent each = 0; each < STACK_EVENT_COUNT; each++)
        if (has[each])
            buffer_format(&known, "%s%s", known.size ? ", " : "", stack_events[each].name);
    error_set(error, "the run has no event called '%s'", name);
    error_hint(error, "it has %s", buffer_text(&known));
    buffer_free(&known);
    return false;
}

/* The sample shares a function's cost among its callers. It does that badly for calls that are both
 * too few and too brief for many windows to meet them. */
CallSums run_sum_calls(Arena *arena, const Result *result, const CallTree *tree)
{
    const double fewest_windows = 20, window_length = 6000;
    CallSums sums = call_tree_sum(arena, tree);
    const RunTotal *total = result->calls ? result->total : NULL;
    double sampled =
        total ? (double)total->detailed_instructions / fmax((double)total->instructions, 1) : 1;
    for (CallArc *arc = sums.arcs.items; sampled < 0.99 && arc < sums.arcs.items + sums.arcs.count;
         arc++)
        arc->is_rough =
            !arc->is_inlined && sampled * (double)arc->count < fewest_windows &&
            sampled * (double)arc->cost.of[COST_INSTRUCTIONS] < fewest_windows * window_length &&
            arc->cost.of[COST_CYCLES] < sums.inclusive[arc->callee].of[COST_CYCLES];
    return sums;
}

const FunctionResult **run_find_functions(Arena *arena, const Result *result,
                                          const FunctionPlaces *places)
{
    Map indexes = {0};
    size_t count = result->functions.count;
    for (size_t i = 0; i < count; i++)
        function_place_slot(arena, &indexes, result_place_of(&result->functions.items[i]), i);
    const FunctionResult **found = ARENA_NEW(arena, const FunctionResult *, places->count);
    for (size_t i = 0; i < places->count; i++) {
        size_t index = *function_place_slot(arena, &indexes, places->items[i], count);
        found[i] = index < count ? &result->functions.items[index] : NULL;
    }
    return found;
}
