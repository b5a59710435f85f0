/* What the code of an inline stack cost is known from its instructions. The sample only shares that
 * out among its contexts: the startup's part by the startup, and the rest by the windows.
 *
 * A whole phase of a program can fall in an untraced stretch. So the part that ran in one goes only
 * to contexts below the calls that were open all the while. If no window fell there, it takes the
 * way down that windows found from the same function elsewhere. */
#include "simulate/calls/estimate_tree.h"

#include "simulate/calls/homes.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double of[COST_KINDS];
} ExactCost;

typedef struct {
    SampledCost startup, later; /* their `passes` count instructions */
    LIST(const ContextCell *) cells;
    LIST(UntracedWork) untraced;
} StackTotal;

/* A context that gets some of a cost, and what the sample found there. */
typedef struct {
    uint32_t context;
    SampledCost seen;
} Recipient;

typedef struct {
    Arena *scratch;
    Profile *profile;
    ProfileContexts *contexts;
    Homes *homes;
    StackTotal *stacks;
    LIST(Recipient) recipients;
    LIST(ContextStep) steps;
    LIST(ExactCost) costs; /* of each context */
} TreeEstimate;

static void sum_stacks(TreeEstimate *estimate)
{
    const Profile *profile = estimate->profile;
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        StackTotal *stack = &estimate->stacks[site->inline_stack->number];
        SampledCost startup = site->startup, later = site->later;
        double once = site->passes ? (double)site->executions / (double)site->passes : 0;
        startup.passes *= once;
        later.passes *= once;
        sampled_cost_add(&stack->startup, &startup, 1);
        sampled_cost_add(&stack->later, &later, 1);
    }
    for (size_t i = 1; i <= estimate->contexts->cell_count; i++) {
        const ContextCell *cell = &estimate->contexts->cells[i];
        LIST_PUSH(estimate->scratch, &estimate->stacks[cell->inline_stack].cells, cell);
    }
    for (size_t i = 0; i < profile->untraced.count; i++) {
        UntracedWork work = profile->untraced.items[i];
        LIST_PUSH(estimate->scratch, &estimate->stacks[work.inline_stack].untraced, work);
    }
}

/* A pass that only repeats a string instruction has time and no instructions. */
static double presence(const SampledCost *cost)
{
    return cost->passes + cost->time;
}

/* A block may fall through from one function into the next, whose context it then has. */
static ExactCost *cost_in(TreeEstimate *estimate, uint32_t context, const InlineStack *stack)
{
    ProfileContext held = estimate->contexts->items[context];
    if (held.step.function != inline_stack_outermost(stack))
        context = contexts_add(estimate->contexts, held.parent,
                               (ContextStep){inline_stack_outermost(stack), held.step.line});
    context = inline_stack_descend(stack, estimate->contexts, context, contexts_add);
    while (estimate->costs.count < estimate->contexts->count)
        LIST_PUSH(estimate->scratch, &estimate->costs, (ExactCost){0});
    return &estimate->costs.items[context];
}

static void add_recipient(TreeEstimate *estimate, uint32_t context, SampledCost seen)
{
    if (presence(&seen) > 0)
        LIST_PUSH(estimate->scratch, &estimate->recipients, (Recipient){context, seen});
}

/* Gives `part` of `whole` to the recipients, each kind of cost as the sample had it, and then
 * forgets them. There must be some. */
static void share_out(TreeEstimate *estimate, const InlineStack *stack, const SampledCost *whole,
                      double part)
{
    SampledCost all = {0};
    for (size_t i = 0; i < estimate->recipients.count; i++)
        sampled_cost_add(&all, &estimate->recipients.items[i].seen, 1);
    for (size_t i = 0; i < estimate->recipients.count; i++) {
        const SampledCost *own = &estimate->recipients.items[i].seen;
        double *sum = cost_in(estimate, estimate->recipients.items[i].context, stack)->of;
        double usual = presence(own) / presence(&all);
        sum[COST_INSTRUCTIONS] +=
            part * whole->passes * (all.passes > 0 ? own->passes / all.passes : usual);
        sum[COST_CYCLES] += part * whole->time * (all.time > 0 ? own->time / all.time : usual);
        for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
            sum[kind] += part * whole->slots[kind] *
                         (all.slots[kind] > 0 ? own->slots[kind] / all.slots[kind] : usual);
    }
    estimate->recipients.count = 0;
}

/* By the cells of the first of the parts from `first` to `last` that has any. */
static void share_out_traced(TreeEstimate *estimate, const InlineStack *stack,
                             const SampledCost *whole, double part, RunPart first, RunPart last)
{
    const StackTotal *total = &estimate->stacks[stack->number];
    if (part * presence(whole) <= 0)
        return;
    for (RunPart each = first; each <= last && estimate->recipients.count == 0; each++)
        for (size_t i = 0; i < total->cells.count; i++)
            add_recipient(estimate, total->cells.items[i]->context,
                          total->cells.items[i]->costs[each]);
    if (estimate->recipients.count == 0)
        add_recipient(estimate,
                      homes_find(estimate->homes, ROOT_CONTEXT, inline_stack_outermost(stack)),
                      *whole);
    share_out(estimate, stack, whole, part);
}

static SampledCost seen_later(const ContextCell *cell)
{
    SampledCost sum = cell->costs[PART_WINDOWS];
    sampled_cost_add(&sum, &cell->costs[PART_BURSTS], 1);
    return sum;
}

/* Where the cell would be, if the innermost frame of `root`'s function on its stack were `root`.
 * ROOT_CONTEXT if there is none. */
static uint32_t graft(TreeEstimate *estimate, uint32_t root, const ContextCell *cell)
{
    const ProfileContext *items = estimate->contexts->items;
    uint32_t at = cell->context;
    for (estimate->steps.count = 0; at && items[at].step.function != items[root].step.function;
         at = items[at].parent)
        LIST_PUSH(estimate->scratch, &estimate->steps, items[at].step);
    while (at && estimate->steps.count > 0)
        root =
            contexts_add(estimate->contexts, root, estimate->steps.items[--estimate->steps.count]);
    return at ? root : ROOT_CONTEXT;
}

static void find_recipients_below(TreeEstimate *estimate, const InlineStack *stack, uint32_t root)
{
    const StackTotal *total = &estimate->stacks[stack->number];
    for (size_t i = 0; i < total->cells.count; i++) {
        const ContextCell *cell = total->cells.items[i];
        if (contexts_common_ancestor(estimate->contexts, root, cell->context) == root)
            add_recipient(estimate, cell->context, seen_later(cell));
    }
    bool grafts =
        estimate->recipients.count == 0 && estimate->contexts->count < 2 * (size_t)MOST_CONTEXTS;
    for (size_t i = 0; grafts && i < total->cells.count; i++) {
        SampledCost seen = seen_later(total->cells.items[i]);
        uint32_t context =
            presence(&seen) > 0 ? graft(estimate, root, total->cells.items[i]) : ROOT_CONTEXT;
        if (context)
            add_recipient(estimate, context, seen);
    }
    if (estimate->recipients.count == 0)
        add_recipient(estimate, homes_find(estimate->homes, root, inline_stack_outermost(stack)),
                      total->later);
}

static int by_context(const void *left, const void *right)
{
    uint32_t a = ((const UntracedWork *)left)->context, b = ((const UntracedWork *)right)->context;
    return (a > b) - (a < b);
}

static void share_out_stack(TreeEstimate *estimate, const InlineStack *stack)
{
    StackTotal *total = &estimate->stacks[stack->number];
    for (size_t i = 0; i < total->cells.count; i++)
        if (total->cells.items[i]->kernel_cycles > 0)
            cost_in(estimate, total->cells.items[i]->context, stack)->of[COST_KERNEL_CYCLES] +=
                total->cells.items[i]->kernel_cycles;
    share_out_traced(estimate, stack, &total->startup, 1, PART_STARTUP, PART_STARTUP);
    UntracedWork *work = total->untraced.items;
    size_t count = total->later.passes > 0 ? total->untraced.count : 0;
    if (count > 1)
        qsort(work, count, sizeof *work, by_context);
    double traced = 1, part = 0;
    for (size_t i = 0; i < count; i++) {
        part += work[i].instructions / total->later.passes;
        if (i + 1 < count && work[i + 1].context == work[i].context)
            continue;
        find_recipients_below(estimate, stack, work[i].context);
        share_out(estimate, stack, &total->later, fmin(part, traced));
        traced -= fmin(part, traced);
        part = 0;
    }
    share_out_traced(estimate, stack, &total->later, traced, PART_WINDOWS, PART_BURSTS);
}

/* Each function's contexts add up to its own figures, and the slots to the run's cycles. */
static RunCost *round_costs(const TreeEstimate *estimate, const RunCost *own, const uint32_t *order)
{
    size_t count = estimate->profile->functions.count;
    const ProfileContext *contexts = estimate->contexts->items;
    ExactCost *sums = ARENA_NEW(estimate->scratch, ExactCost, count);
    ExactCost *carries = ARENA_NEW(estimate->scratch, ExactCost, count), carry = {0};
    double cycles = 0, slots = 0;
    for (size_t i = 0; i < count; i++)
        cycles += (double)own[i].of[COST_CYCLES];
    for (size_t i = 1; i < estimate->costs.count; i++) {
        slots += slots_total(estimate->costs.items[i].of);
        for (int kind = COST_CYCLES; contexts[i].step.function < count && kind < COST_KINDS; kind++)
            sums[contexts[i].step.function].of[kind] += estimate->costs.items[i].of[kind];
    }
    RunCost *rounded = ARENA_NEW(estimate->scratch, RunCost, estimate->contexts->count);
    for (size_t place = 1; place < estimate->contexts->count; place++) {
        uint32_t i = order[place], function = contexts[i].step.function;
        if (i >= estimate->costs.count)
            continue;
        const double *exact = estimate->costs.items[i].of;
        for (int kind = 0; function < count && kind < COST_KINDS; kind++)
            rounded[i].of[kind] =
                exact[kind] <= 0 ? 0
                : kind < SLOT_KIND_COUNT
                    ? round_with_carry(exact[kind] * cycles / slots, &carry.of[kind])
                    : round_with_carry(exact[kind] / sums[function].of[kind] *
                                           (double)own[function].of[kind],
                                       &carries[function].of[kind]);
    }
    return rounded;
}

EstimatedTree estimate_tree(Arena *arena, Arena *scratch, Profile *profile, const RunCost *own)
{
    TreeEstimate estimate = {scratch, profile, &profile->contexts, homes_create(scratch, profile),
                             ARENA_NEW(scratch, StackTotal, profile->inline_stacks.count)};
    bool *was_open = ARENA_NEW(scratch, bool, profile->functions.count);
    for (uint32_t i = 0; i < profile->functions.count; i++)
        was_open[i] = homes_was_open(estimate.homes, i);
    sum_stacks(&estimate);
    for (size_t i = 0; i < profile->inline_stacks.count; i++)
        share_out_stack(&estimate, profile->inline_stacks.items[i]);
    TreeOrder order = {profile_rank_functions(scratch, profile)};
    order.contexts = contexts_order(scratch, &profile->contexts, order.ranks);
    const RunCost *costs = round_costs(&estimate, own, order.contexts);
    return (EstimatedTree){list_tree(arena, scratch, profile, order, costs), was_open};
}
