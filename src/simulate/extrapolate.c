/* The startup of a run is timed in full, so it is not scaled. For the rest, each instruction's
 * passes are known exactly, and are charged at the rate that the windows saw for it. If they never
 * saw it, its function's rate is used, or else the whole program's. A function's callees get the
 * same fraction of the rest as they had of the windows.
 *
 * Shares come from the slots that were charged, and cycles from the time to retire. */
#include "simulate/extrapolate.h"

#include "pipeline/simulator.h"
#include "profile/totals.h"

#include <inttypes.h>
#include <math.h>

/* Every long run has dozens of brief functions that no window falls in. */
enum { WORTH_MENTION = 10000 /* instructions */, WORTH_MENTION_ONE_IN = 500 };

/* Of a function, or of the whole run. */
typedef struct {
    uint64_t instructions, detailed_instructions;
    SampledCost startup, windows;
    /* These include the code that is inlined into it: */
    uint64_t instructions_with_inlined;
    Slots with_inlined;
    double time, time_with_inlined;
    bool has_timed_part;
} SampleTotals;

typedef struct {
    Arena *arena; /* the result's */
    ProfileTotals sums;
    SampleTotals *functions, whole;
    double startup_instructions, window_instructions;
    int issue_width;
    bool knows_calls;
} Extrapolation;

static void count_site(SampleTotals *counts, const InstructionProfile *site)
{
    counts->instructions += site->executions;
    counts->detailed_instructions += site->detailed_executions;
    sampled_cost_add(&counts->startup, &site->startup);
    sampled_cost_add(&counts->windows, &site->windows);
}

/* A function's first passes find every cache cold, so a few of them say nothing of the later ones.
 */
static const SampledCost *startup_rate(const SampleTotals *function)
{
    static const SampledCost none = {0};
    return function->startup.passes >= UNDERSAMPLED_INSTRUCTIONS ? &function->startup : &none;
}

static Slots estimate_slots(const InstructionProfile *site, const SampleTotals *function,
                            const SampleTotals *whole, double *time)
{
    const SampledCost *rates[] = {&site->windows, &function->windows, startup_rate(function),
                                  &whole->windows, &whole->startup};
    const SampledCost *rate = rates[0];
    for (size_t i = 1; i < COUNT_OF(rates) && rate->passes == 0; i++)
        rate = rates[i];
    Slots slots = {0};
    slots_add(&slots, site->startup.slots, 1);
    double scale =
        rate->passes > 0 ? ((double)site->passes - site->startup.passes) / rate->passes : 0;
    slots_add(&slots, rate->slots, scale);
    *time = site->startup.time + scale * rate->time;
    return slots;
}

static void charge(Extrapolation *state, const InstructionProfile *site)
{
    const InlineStack *inline_stack = site->inline_stack;
    SampleTotals *function = &state->functions[inline_stack->functions[0]];
    double time;
    Slots slots = estimate_slots(site, function, &state->whole, &time);
    function->time += time;
    state->whole.time += time;
    profile_totals_add(&state->sums, site, &slots);
    for (uint32_t i = 0; i < inline_stack->count; i++) {
        SampleTotals *counts = &state->functions[inline_stack->functions[i]];
        counts->instructions_with_inlined += site->executions;
        slots_add(&counts->with_inlined, slots.of, 1);
        counts->time_with_inlined += time;
        counts->has_timed_part |= site->detailed_executions > 0;
    }
    double once = (double)site->executions / (double)site->passes;
    state->startup_instructions += once * site->startup.passes;
    state->window_instructions += once * site->windows.passes;
}

static uint64_t cycles_of(const Extrapolation *state, double time)
{
    return (uint64_t)llround(time / state->issue_width);
}

/* `windows` as a part of `all_windows`, applied to what `all` has beyond its startup. */
static double scale_up(double windows, double all_windows, double all, double all_startup)
{
    return all_windows > 0 ? windows / all_windows * fmax(all - all_startup, 0) : 0;
}

static Inclusive include_calls(const Extrapolation *state, size_t index)
{
    const ProfileFunction *function = &state->sums.profile->functions.items[index];
    const SampleTotals *whole = &state->whole;
    const Slots *all = &state->sums.whole;
    Slots slots = state->functions[index].with_inlined;
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++) {
        double called = function->called_startup.slots[kind] +
                        scale_up(function->called_windows.slots[kind], whole->windows.slots[kind],
                                 all->of[kind], whole->startup.slots[kind]);
        slots.of[kind] = fmin(slots.of[kind] + called, all->of[kind]);
    }
    double instructions = (double)state->functions[index].instructions_with_inlined +
                          function->called_startup.passes +
                          scale_up(function->called_windows.passes, state->window_instructions,
                                   (double)whole->instructions, state->startup_instructions);
    double time = state->functions[index].time_with_inlined + function->called_startup.time +
                  scale_up(function->called_windows.time, whole->windows.time, whole->time,
                           whole->startup.time);
    if (slots_total(slots.of) <= 0)
        return (Inclusive){0};
    return (Inclusive){profile_totals_shares(&state->sums, &slots),
                       (uint64_t)llround(fmin(instructions, (double)whole->instructions)),
                       cycles_of(state, fmin(time, whole->time)),
                       (uint64_t)llround(function->inclusive_kernel_cycles)};
}

static void list_function(const Extrapolation *state, size_t index, Result *result)
{
    Arena *arena = state->arena;
    const SampleTotals *counts = &state->functions[index];
    const ProfileFunction *source = &state->sums.profile->functions.items[index];
    if (counts->instructions_with_inlined == 0)
        return;
    FunctionResult function = profile_totals_result(arena, &state->sums, index);
    function.instructions = counts->instructions;
    function.detailed_instructions = counts->detailed_instructions;
    function.cycles = cycles_of(state, counts->time);
    Inclusive *inclusive = ARENA_NEW(arena, Inclusive, 1);
    *inclusive = include_calls(state, index);
    function.inclusive = state->knows_calls ? inclusive : NULL;

    bool timed = (counts->windows.passes > 0 || function.kernel_cycles > function.cycles ||
                  (counts->startup.passes > 0 && !result_is_undersampled(&function))) &&
                 slots_total(state->sums.functions[index].slots.of) > 0;
    if (timed) {
        LIST_PUSH(arena, &result->functions, function);
    } else if (state->knows_calls && inclusive->cycles > function.cycles &&
               (counts->has_timed_part || inclusive->kernel_cycles > inclusive->cycles ||
                source->called_startup.passes + source->called_windows.passes > 0)) {
        function.shares = inclusive->shares;
        function.lines.count = 0;
        LIST_PUSH(arena, &result->functions, function);
    } else if (function.instructions >= WORTH_MENTION &&
               function.instructions >= state->whole.instructions / WORTH_MENTION_ONE_IN) {
        const char *reason = arena_format(arena, "%s of its %" PRIu64 " instructions was sampled",
                                          function.detailed_instructions ? "hardly any" : "none",
                                          function.instructions);
        LIST_PUSH(arena, &result->skipped,
                  (Skipped){function.file, function.name, reason, function.line});
    }
}

static RunTotal sum_up(const Extrapolation *state)
{
    const Profile *profile = state->sums.profile;
    const Slots *slots = &state->sums.whole;
    if (slots_total(slots->of) == 0)
        return (RunTotal){0};
    RunTotal total = {profile_totals_shares(&state->sums, slots), state->whole.instructions,
                      cycles_of(state, state->whole.time), state->whole.detailed_instructions};
    total.kernel_cycles = (uint64_t)llround(state->sums.kernel_cycles);
    total.timing_model = TIMING_MODEL_VERSION;
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        total.unknown_instructions += site->unknown ? site->detailed_executions : 0;
    }
    return total;
}

RunTotal extrapolate_profile(Arena *arena, const Profile *profile, int issue_width, Result *result)
{
    Arena scratch = {0};
    Extrapolation state = {arena, profile_totals_create(&scratch, profile, ORIGIN_SIMULATED),
                           ARENA_NEW(&scratch, SampleTotals, profile->functions.count),
                           .issue_width = issue_width, .knows_calls = profile_knows_calls(profile)};
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        count_site(&state.functions[site->inline_stack->functions[0]], site);
        count_site(&state.whole, site);
    }
    for (size_t i = 0; i < profile->sites.count; i++)
        if (profile->sites.items[i]->passes > 0)
            charge(&state, profile->sites.items[i]);
    for (size_t i = 0; i < profile->functions.count; i++)
        list_function(&state, i, result);
    functions_sort(result);
    if (!state.knows_calls && result->inside)
        warnings_add(arena, &result->warnings, WARNING_CALLS_LOST,
                     "The program moves its stacks, so perfcast lost track of what ran inside "
                     "`%s`. Measure without --function.",
                     result->inside);
    RunTotal total = sum_up(&state);
    arena_free(&scratch);
    return total;
}
