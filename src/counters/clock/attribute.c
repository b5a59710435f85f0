/* Turns the tree of sampled calls into functions, lines and stacks. Debug information is read only
 * here, after the run: the rings would overflow in the meantime. */
#include "counters/clock/stacks.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Arena *arena, *scratch;
    const SampledStacks *stacks;
    const InstructionProfile **sites; /* by node */
    size_t *last_counted; /* by function: 1 + the node that last added to its inclusive weight */
    Map line_indexes, stack_indexes;
    LIST(uint32_t) path;
    ClockProfile *clock;
} ClockAttribution;

typedef struct {
    CodeLocation location;
    size_t node;
} LocatedNode;

static int compare_objects(const void *left, const void *right)
{
    uint64_t a = ((const LocatedNode *)left)->location.object,
             b = ((const LocatedNode *)right)->location.object;
    return (a > b) - (a < b);
}

/* File by file, since only so many stay open. */
static const InstructionProfile **find_sites(Arena *scratch, const SampledStacks *stacks)
{
    size_t count = stacks->nodes.count;
    LocatedNode *sorted = ARENA_NEW(scratch, LocatedNode, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (LocatedNode){stacks->nodes.items[i].key.location, i};
    qsort(sorted, count, sizeof *sorted, compare_objects);
    const InstructionProfile **sites = ARENA_NEW(scratch, const InstructionProfile *, count);
    for (size_t i = 0; i < count; i++)
        sites[sorted[i].node] =
            profile_site(stacks->profile, sorted[i].location.object, sorted[i].location.offset);
    return sites;
}

static void add_weight(ClockWeight *sum, ClockWeight part)
{
    sum->all = fmin(sum->all + part.all, 1);
    sum->kernel = fmin(sum->kernel + part.kernel, sum->all);
}

static void add_to_line(ClockAttribution *state, uint32_t index, int line, ClockWeight weight)
{
    ClockFunction *function = &state->clock->functions.items[index];
    uint32_t key[] = {index, (uint32_t)line};
    size_t place =
        *map_slot(state->scratch, &state->line_indexes, key, sizeof key, function->lines.count);
    if (place == function->lines.count)
        LIST_PUSH(state->arena, &function->lines, (ClockLine){line});
    add_weight(&function->lines.items[place].weight, weight);
}

/* The path is innermost first, and its last entry says whether it is cut. */
static void add_path(ClockAttribution *state, ClockWeight weight)
{
    ClockProfile *clock = state->clock;
    size_t count = state->path.count - 1;
    size_t index = *map_slot(state->scratch, &state->stack_indexes, state->path.items,
                             state->path.count * sizeof(uint32_t), clock->stacks.count);
    if (index == clock->stacks.count) {
        ClockStack stack = {.is_cut = state->path.items[count]};
        while (count > 0)
            LIST_PUSH(state->arena, &stack.functions, state->path.items[--count]);
        LIST_PUSH(state->arena, &clock->stacks, stack);
    }
    add_weight(&clock->stacks.items[index].weight, weight);
    add_weight(&clock->functions.items[state->path.items[0]].weight, weight);
}

/* Recursion counts once. Returns whether the stack is cut. */
static bool add_node(ClockAttribution *state, size_t index, ClockWeight weight)
{
    uint64_t node = index;
    state->path.count = 0;
    for (; node < state->stacks->nodes.count; node = state->stacks->nodes.items[node].key.parent) {
        const InlineStack *inlined = state->sites[node]->inline_stack;
        for (uint32_t i = 0; i < inlined->count; i++) {
            const uint32_t *function = &inlined->frames[i].function;
            LIST_PUSH(state->scratch, &state->path, *function);
            double *inclusive = &state->clock->functions.items[*function].inclusive;
            *inclusive = fmin(
                *inclusive + (state->last_counted[*function] == index + 1 ? 0 : weight.all), 1);
            state->last_counted[*function] = index + 1;
        }
    }
    LIST_PUSH(state->scratch, &state->path, node == CALL_FROM_UNKNOWN);
    add_path(state, weight);
    if (state->sites[index]->line > 0)
        add_to_line(state, inline_stack_innermost(state->sites[index]->inline_stack),
                    state->sites[index]->line, weight);
    return node == CALL_FROM_UNKNOWN;
}

/* While the kernel loads a program, its samples have no place in that program's code. */
static void add_unplaced(ClockAttribution *state, ClockWeight weight)
{
    ClockProfile *clock = state->clock;
    state->path.count = 0;
    LIST_PUSH(state->scratch, &state->path, (uint32_t)clock->functions.count);
    LIST_PUSH(state->scratch, &state->path, false);
    LIST_PUSH(state->arena, &clock->functions,
              (ClockFunction){{"[unknown]", "", ""}, .inclusive = weight.all});
    add_path(state, weight);
}

double sampled_stacks_attribute(Arena *arena, SampledStacks *stacks, double whole,
                                ClockProfile *clock)
{
    Arena *scratch = &stacks->arena;
    ClockAttribution state = {arena, scratch, stacks, find_sites(scratch, stacks), .clock = clock};
    const Profile *profile = stacks->profile;
    state.last_counted = ARENA_NEW(scratch, size_t, profile->functions.count);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const ProfileFunction *function = &profile->functions.items[i];
        LIST_PUSH(arena, &clock->functions,
                  (ClockFunction){{arena_string(arena, function->name),
                                   arena_string(arena, function->file),
                                   arena_string(arena, function->object), function->line}});
    }
    double count = fmax((double)stacks->count, 1), each = whole / count, cut = 0;
    for (size_t i = 0; i < stacks->nodes.count; i++) {
        const CallNode *node = &stacks->nodes.items[i];
        if (node->samples > 0 &&
            add_node(&state, i,
                     (ClockWeight){each * (double)node->samples, each * (double)node->in_kernel}))
            cut += (double)node->samples;
    }
    if (stacks->unplaced > 0)
        add_unplaced(&state, (ClockWeight){each * (double)stacks->unplaced,
                                           each * (double)stacks->unplaced_in_kernel});
    clock_profile_sort(clock);
    return cut / count;
}
