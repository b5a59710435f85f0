#include "simulate/calls/homes.h"

#include <assert.h>

#define NO_CONTEXT UINT32_MAX
#define BEING_PLACED (UINT32_MAX - 1)

typedef struct {
    uint32_t startup, later; /* the common ancestor of its contexts in each part of the run */
    bool was_open;
    LIST(const ProfileCalls *) callers;
} FunctionHome;

struct Homes {
    Arena *arena;
    const Profile *profile;
    ProfileContexts *contexts;
    FunctionHome *functions;
    Map places; /* by a root and a function that ran below it */
};

static uint32_t join(const Homes *homes, uint32_t a, uint32_t b)
{
    return a == NO_CONTEXT   ? b
           : b == NO_CONTEXT ? a
                             : contexts_common_ancestor(homes->contexts, a, b);
}

static bool is_of(const Homes *homes, uint32_t context, uint32_t function)
{
    return homes->contexts->items[context].step.function == function;
}

/* NULL if the function did not run below `root`. Below the root of all, any may have. */
static size_t *find_place(Homes *homes, uint32_t root, uint32_t function)
{
    uint32_t key[] = {root, function};
    bool has_run = root == ROOT_CONTEXT || map_find(&homes->places, key, sizeof key, NULL);
    return has_run ? map_slot(homes->arena, &homes->places, key, sizeof key, NO_CONTEXT) : NULL;
}

static uint32_t place(Homes *homes, uint32_t root, uint32_t index, int depth);

/* Below the one function that can have called it, or else the common ancestor of all that can. */
static uint32_t place_by_callers(Homes *homes, uint32_t root, uint32_t index, int depth)
{
    const FunctionHome *function = &homes->functions[index];
    const ProfileCalls *most = NULL;
    uint32_t common = NO_CONTEXT;
    bool has_one_caller = true;
    for (size_t i = 0; i < function->callers.count; i++) {
        const ProfileCalls *calls = function->callers.items[i];
        uint32_t from =
            place(homes, root, inline_stack_outermost(calls->site->inline_stack), depth + 1);
        if (from == NO_CONTEXT)
            continue;
        has_one_caller &= common == NO_CONTEXT || common == from;
        common = join(homes, common, from);
        most = most && most->count >= calls->count ? most : calls;
    }
    if (!most || !has_one_caller)
        return common;
    common = inline_stack_descend(most->site->inline_stack, homes->contexts, common, contexts_add);
    return contexts_add(homes->contexts, common, (ContextStep){index, most->site->line});
}

/* NO_CONTEXT if it did not run below `root`, or if its place is being worked out. */
static uint32_t place(Homes *homes, uint32_t root, uint32_t index, int depth)
{
    enum { DEEPEST_SEARCH = 200 };
    if (is_of(homes, root, index))
        return root;
    size_t *known = find_place(homes, root, index);
    if (!known || *known != NO_CONTEXT)
        return !known || *known == BEING_PLACED ? NO_CONTEXT : (uint32_t)*known;
    *known = BEING_PLACED;
    const FunctionHome *function = &homes->functions[index];
    uint32_t home = function->later;
    if (home == NO_CONTEXT || join(homes, root, home) != root) {
        bool searches =
            depth < DEEPEST_SEARCH && homes->contexts->count < 2 * (size_t)MOST_CONTEXTS;
        home = searches ? place_by_callers(homes, root, index, depth) : root;
    }
    home = home != NO_CONTEXT                                        ? home
           : root == ROOT_CONTEXT && function->startup != NO_CONTEXT ? function->startup
                                                                     : root;
    if (!is_of(homes, home, index)) {
        if (!is_of(homes, home, FUNCTION_NOT_SAMPLED))
            home = contexts_add(homes->contexts, home, (ContextStep){FUNCTION_NOT_SAMPLED});
        home = contexts_add(homes->contexts, home, (ContextStep){index});
    }
    *find_place(homes, root, index) = home;
    return home;
}

static void note_sampled(Homes *homes, bool in_startup)
{
    ProfileContexts *contexts = homes->contexts;
    const Profile *profile = homes->profile;
    LIST(uint32_t) leaves = {0};
    for (size_t i = 1; i <= contexts->cell_count; i++) {
        const ContextCell *cell = &contexts->cells[i];
        if (in_startup ? cell->costs[PART_STARTUP].passes > 0
                       : cell->costs[PART_WINDOWS].passes + cell->costs[PART_BURSTS].passes > 0)
            LIST_PUSH(homes->arena, &leaves,
                      inline_stack_descend(profile->inline_stacks.items[cell->inline_stack],
                                           contexts, cell->context, contexts_add));
    }
    for (size_t i = 0; !in_startup && i < profile->untraced.count; i++)
        if (i == 0 || profile->untraced.items[i].context != profile->untraced.items[i - 1].context)
            LIST_PUSH(homes->arena, &leaves, profile->untraced.items[i].context);
    bool *is_seen = ARENA_NEW(homes->arena, bool, contexts->count);
    for (size_t i = 0; i < leaves.count; i++)
        for (uint32_t at = leaves.items[i]; at && !is_seen[at]; at = contexts->items[at].parent) {
            ContextStep step = contexts->items[at].step;
            is_seen[at] = true;
            if (step.function >= profile->functions.count)
                continue;
            FunctionHome *function = &homes->functions[step.function];
            uint32_t *home = in_startup ? &function->startup : &function->later;
            function->was_open = true;
            *home = step.is_inlined ? *home : join(homes, *home, at);
        }
}

Homes *homes_create(Arena *arena, Profile *profile)
{
    Homes *homes = ARENA_NEW(arena, Homes, 1);
    *homes = (Homes){arena, profile, &profile->contexts,
                     ARENA_NEW(arena, FunctionHome, profile->functions.count)};
    for (size_t i = 0; i < profile->functions.count; i++)
        homes->functions[i] = (FunctionHome){NO_CONTEXT, NO_CONTEXT};
    for (const ProfileCalls *calls = profile->calls.items;
         calls < profile->calls.items + profile->calls.count; calls++)
        LIST_PUSH(arena, &homes->functions[calls->callee].callers, calls);
    for (const UntracedWork *work = profile->untraced.items;
         work < profile->untraced.items + profile->untraced.count; work++) {
        uint32_t key[] = {work->context,
                          inline_stack_outermost(profile->inline_stacks.items[work->inline_stack])};
        map_slot(arena, &homes->places, key, sizeof key, NO_CONTEXT);
    }
    contexts_start(&profile->contexts);
    note_sampled(homes, true);
    note_sampled(homes, false);
    return homes;
}

bool homes_was_open(const Homes *homes, uint32_t function)
{
    return homes->functions[function].was_open;
}

uint32_t homes_find(Homes *homes, uint32_t root, uint32_t function)
{
    uint32_t home = place(homes, root, function, 0);
    assert(home != NO_CONTEXT);
    return home;
}
