/* The startup of a run is timed in full, so it is not scaled. For the rest, each instruction's
 * passes are known exactly, and are charged at the rate that the windows saw for it. If they never
 * saw it, its function's rate is used, or else the whole program's.
 *
 * Shares come from the slots that were charged, and cycles from the time to retire. */
#include "simulate/extrapolate.h"

#include "pipeline/simulator.h"
#include "profile/totals.h"
#include "simulate/calls/estimate_tree.h"
#include "simulate/hot_code.h"

#include <inttypes.h>
#include <math.h>

/* Every long run has dozens of brief functions that no window falls in. */
enum { WORTH_MENTION = 10000 /* instructions */, WORTH_MENTION_ONE_IN = 500 };
/* The error of a smaller part of the run matters to no comparison. */
enum { BATCHES_ONE_IN = 2000 };

/* Of a function, or of the whole run. */
typedef struct {
    uint64_t instructions, detailed_instructions;
    SampledCost startup, windows;
    double time, batches[BATCH_COUNT]; /* the second as in Batches, but in slots */
    bool has_run;                      /* it has, or code that is inlined into it */
} SampleTotals;

typedef struct {
    Arena *arena; /* the result's */
    ProfileTotals sums;
    SampleTotals *functions, whole;
    RunCost *own, total; /* less their slots */
    const uint64_t *code_hashes;
    int issue_width;
    EstimatedTree calls; /* zeroed unless every call was followed */
} Extrapolation;

static void count_site(SampleTotals *counts, const InstructionProfile *site)
{
    counts->instructions += site->executions;
    counts->detailed_instructions += site->detailed_executions;
    sampled_cost_add(&counts->startup, &site->startup, 1);
    sampled_cost_add(&counts->windows, &site->windows, 1);
}

/* A function's first passes find every cache cold, so a few of them say nothing of the later ones.
 */
static const SampledCost *startup_rate(const SampleTotals *function)
{
    static const SampledCost none = {0};
    return function->startup.passes >= UNDERSAMPLED_INSTRUCTIONS ? &function->startup : &none;
}

static void estimate_later(InstructionProfile *site, const SampleTotals *function,
                           const SampleTotals *whole)
{
    const SampledCost *rates[] = {&site->windows, &function->windows, startup_rate(function),
                                  &whole->windows, &whole->startup};
    const SampledCost *rate = rates[0];
    for (size_t i = 1; i < COUNT_OF(rates) && rate->passes == 0; i++)
        rate = rates[i];
    if (rate->passes > 0)
        sampled_cost_add(&site->later, rate,
                         ((double)site->passes - site->startup.passes) / rate->passes);
}

/* To first order, a batch moves the estimate by what its passes took beyond the rate of all. */
static void compare_batches(const InstructionProfile *site, SampleTotals *function,
                            SampleTotals *whole)
{
    double rate = site->windows.time / site->windows.passes;
    double scale = BATCH_COUNT * site->later.passes / site->windows.passes;
    for (int i = 0; i < BATCH_COUNT; i++) {
        double excess = scale * (site->batches->time[i] - rate * site->batches->passes[i]);
        function->batches[i] += excess;
        whole->batches[i] += excess;
    }
}

static const Batches *keep_batches(const Extrapolation *state, const SampleTotals *counts)
{
    Batches *batches = ARENA_NEW(state->arena, Batches, 1);
    for (int i = 0; i < BATCH_COUNT; i++)
        batches->errors[i] = round(counts->batches[i] / state->issue_width);
    return batches;
}

static void charge(Extrapolation *state, InstructionProfile *site)
{
    const InlineStack *inline_stack = site->inline_stack;
    SampleTotals *function = &state->functions[inline_stack_innermost(inline_stack)];
    estimate_later(site, function, &state->whole);
    if (site->batches)
        compare_batches(site, function, &state->whole);
    Slots slots = {0};
    slots_add(&slots, site->startup.slots, 1);
    slots_add(&slots, site->later.slots, 1);
    function->time += site->startup.time + site->later.time;
    profile_totals_add(&state->sums, site, &slots);
    for (uint32_t i = 0; i < inline_stack->count; i++)
        state->functions[inline_stack->frames[i].function].has_run |= site->executions > 0;
}

static void round_functions(Extrapolation *state)
{
    for (size_t i = 0; i < state->sums.profile->functions.count; i++) {
        int64_t *own = state->own[i].of;
        own[COST_CYCLES] = llround(state->functions[i].time / state->issue_width);
        own[COST_KERNEL_CYCLES] = llround(state->sums.functions[i].kernel_cycles);
        own[COST_INSTRUCTIONS] = (int64_t)state->functions[i].instructions;
        run_cost_add(&state->total, &state->own[i]);
    }
}

/* NULL if it is unknown, or too small to have shares. */
static const Inclusive *include_calls(const Extrapolation *state, size_t index,
                                      const FunctionResult *function)
{
    if (!state->calls.listed.tree)
        return NULL;
    const RunCost *cost = &state->calls.listed.inclusive[index];
    Inclusive *inclusive = ARENA_NEW(state->arena, Inclusive, 1);
    *inclusive =
        (Inclusive){function->shares, (uint64_t)cost->of[COST_INSTRUCTIONS],
                    (uint64_t)cost->of[COST_CYCLES], (uint64_t)cost->of[COST_KERNEL_CYCLES]};
    bool has_shares = inclusive->instructions > function->instructions &&
                      run_cost_shares(cost, &inclusive->shares);
    return has_shares || slots_total(state->sums.functions[index].slots.of) > 0 ? inclusive : NULL;
}

static void list_function(const Extrapolation *state, size_t index, Result *result)
{
    Arena *arena = state->arena;
    const SampleTotals *counts = &state->functions[index];
    if (!counts->has_run)
        return;
    FunctionResult function = profile_totals_result(arena, &state->sums, index);
    function.instructions = counts->instructions;
    function.detailed_instructions = counts->detailed_instructions;
    function.cycles = (uint64_t)state->own[index].of[COST_CYCLES];
    function.code_hash = state->code_hashes[index];
    if (function.cycles >= (uint64_t)state->total.of[COST_CYCLES] / BATCHES_ONE_IN)
        function.batches = keep_batches(state, counts);
    const Inclusive *inclusive = function.inclusive = include_calls(state, index, &function);

    bool timed = (counts->windows.passes > 0 || function.kernel_cycles > function.cycles ||
                  (counts->startup.passes > 0 && !result_is_undersampled(&function))) &&
                 slots_total(state->sums.functions[index].slots.of) > 0;
    if (timed) {
        LIST_PUSH(arena, &result->functions, function);
    } else if (inclusive && inclusive->cycles > function.cycles &&
               (state->calls.was_open[index] || inclusive->kernel_cycles > inclusive->cycles)) {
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
                      (uint64_t)state->total.of[COST_CYCLES], state->whole.detailed_instructions};
    total.kernel_cycles = (uint64_t)state->total.of[COST_KERNEL_CYCLES];
    total.timing_model = TIMING_MODEL_VERSION;
    total.batches = keep_batches(state, &state->whole);
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        total.unknown_instructions += site->unknown ? site->detailed_executions : 0;
    }
    return total;
}

static void warn_of_lost_calls(const Extrapolation *state, Result *result)
{
    const double least_cut = 0.005;
    Arena *arena = state->arena;
    if (state->calls.listed.cut_weight >= least_cut)
        warnings_add(arena, &result->warnings, WARNING_STACKS_CUT,
                     "The run has more stacks than perfcast keeps, so %.1f%% of it is below "
                     "`" FRAME_OTHER_CALLS
                     "`. The inclusive figures of the functions that this stands for are too low.",
                     100 * state->calls.listed.cut_weight);
    if (!state->calls.listed.tree && result->inside)
        warnings_add(arena, &result->warnings, WARNING_CALLS_LOST,
                     "The program moves its stacks, so perfcast lost track of what ran inside "
                     "`%s`. Measure without --function.",
                     result->inside);
}

RunTotal extrapolate_profile(Arena *arena, Profile *profile, int issue_width, Result *result)
{
    Arena scratch = {0};
    Extrapolation state = {arena,
                           profile_totals_create(&scratch, profile, ORIGIN_SIMULATED),
                           ARENA_NEW(&scratch, SampleTotals, profile->functions.count),
                           .own = ARENA_NEW(&scratch, RunCost, profile->functions.count),
                           .code_hashes = hot_code_hashes(&scratch, profile),
                           .issue_width = issue_width};
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        count_site(&state.functions[inline_stack_innermost(site->inline_stack)], site);
        count_site(&state.whole, site);
    }
    for (size_t i = 0; i < profile->sites.count; i++)
        if (profile->sites.items[i]->passes > 0)
            charge(&state, profile->sites.items[i]);
    round_functions(&state);
    if (profile_knows_calls(profile))
        state.calls = estimate_tree(arena, &scratch, profile, state.own);
    result->calls = state.calls.listed.tree;
    for (size_t i = 0; i < profile->functions.count; i++)
        list_function(&state, i, result);
    functions_sort(result);
    warn_of_lost_calls(&state, result);
    RunTotal total = sum_up(&state);
    arena_free(&scratch);
    return total;
}
