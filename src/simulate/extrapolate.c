/* The opening of a run is timed in full and stands for itself. For the rest, each instruction's
 * passes are known exactly, and are charged at the rate that the windows saw for it. If they never
 * saw it, its function's rate serves, and failing that the whole program's. What a function calls
 * gets the part of the rest that it had of the windows. */
#include "simulate/extrapolate.h"

#include "profile/totals.h"

#include <inttypes.h>
#include <math.h>

/* Every long run has dozens of brief functions that no window meets. */
enum { WORTH_MENTION = 10000 /* instructions */, WORTH_MENTION_ONE_IN = 2000 };

/* Of a function, or of the whole run. */
typedef struct {
    uint64_t instructions, detailed_instructions;
    SampledCost opening, windows;
    /* These take in the code that is inlined into it: */
    uint64_t held_instructions;
    Slots held;
    bool has_timed_part;
} Counts;

typedef struct {
    Arena *arena; /* the result's */
    Ledger ledger;
    Counts *functions, whole;
    double opening_instructions, window_instructions;
    int issue_width;
    bool knows_calls;
} Scaling;

static void count_site(Counts *counts, const InstructionProfile *site)
{
    counts->instructions += site->executions;
    counts->detailed_instructions += site->detailed_executions;
    timing_add(&counts->opening, &site->opening);
    timing_add(&counts->windows, &site->windows);
}

/* A function's first passes find every cache cold, so a few of them say nothing of the later ones.
 */
static const SampledCost *opening_rate(const Counts *function)
{
    static const SampledCost none = {0};
    return function->opening.passes >= THIN_SAMPLE ? &function->opening : &none;
}

static Slots estimate_slots(const InstructionProfile *site, const Counts *function,
                            const Counts *whole)
{
    const SampledCost *rates[] = {&site->windows, &function->windows, opening_rate(function),
                                  &whole->windows, &whole->opening};
    const SampledCost *rate = rates[0];
    for (size_t i = 1; i < COUNT_OF(rates) && rate->passes == 0; i++)
        rate = rates[i];
    Slots slots = {0};
    slots_add(&slots, site->opening.slots, 1);
    if (rate->passes > 0)
        slots_add(&slots, rate->slots,
                  ((double)site->passes - site->opening.passes) / rate->passes);
    return slots;
}

static void charge(Scaling *scaling, const InstructionProfile *site)
{
    const InlineStack *nest = site->nest;
    Slots slots = estimate_slots(site, &scaling->functions[nest->functions[0]], &scaling->whole);
    ledger_charge(&scaling->ledger, site, &slots);
    for (uint32_t i = 0; i < nest->count; i++) {
        Counts *counts = &scaling->functions[nest->functions[i]];
        counts->held_instructions += site->executions;
        slots_add(&counts->held, slots.of, 1);
        counts->has_timed_part |= site->detailed_executions > 0;
    }
    double once = (double)site->executions / (double)site->passes;
    scaling->opening_instructions += once * site->opening.passes;
    scaling->window_instructions += once * site->windows.passes;
}

static uint64_t cycles_of(const Scaling *scaling, const Slots *slots)
{
    return (uint64_t)llround(slots_sum(slots) / scaling->issue_width);
}

/* `windows` as a part of `all_windows`, applied to what `all` has beyond its opening. */
static double scale_up(double windows, double all_windows, double all, double all_opening)
{
    return all_windows > 0 ? windows / all_windows * fmax(all - all_opening, 0) : 0;
}

static Inclusive include_calls(const Scaling *scaling, size_t index)
{
    const ProfileFunction *function = &scaling->ledger.profile->functions.items[index];
    const Counts *whole = &scaling->whole;
    const Slots *all = &scaling->ledger.whole.slots;
    Slots slots = scaling->functions[index].held;
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++) {
        double called = function->called_opening.slots[kind] +
                        scale_up(function->called_windows.slots[kind], whole->windows.slots[kind],
                                 all->of[kind], whole->opening.slots[kind]);
        slots.of[kind] = fmin(slots.of[kind] + called, all->of[kind]);
    }
    double instructions = (double)scaling->functions[index].held_instructions +
                          function->called_opening.passes +
                          scale_up(function->called_windows.passes, scaling->window_instructions,
                                   (double)whole->instructions, scaling->opening_instructions);
    if (slots_sum(&slots) <= 0)
        return (Inclusive){0};
    return (Inclusive){ledger_shares(&scaling->ledger, &slots),
                       (uint64_t)llround(fmin(instructions, (double)whole->instructions)),
                       cycles_of(scaling, &slots)};
}

static void list_function(const Scaling *scaling, size_t index, Result *result)
{
    Arena *arena = scaling->arena;
    const Counts *counts = &scaling->functions[index];
    const ProfileFunction *source = &scaling->ledger.profile->functions.items[index];
    if (counts->held_instructions == 0)
        return;
    FunctionResult function = ledger_summarize(arena, &scaling->ledger, index);
    function.instructions = counts->instructions;
    function.detailed_instructions = counts->detailed_instructions;
    function.cycles = cycles_of(scaling, &scaling->ledger.functions[index].slots);
    Inclusive *inclusive = ARENA_NEW(arena, Inclusive, 1);
    *inclusive = include_calls(scaling, index);
    function.inclusive = scaling->knows_calls ? inclusive : NULL;

    bool timed = (counts->windows.passes > 0 ||
                  (counts->opening.passes > 0 && !result_is_thin(&function))) &&
                 slots_sum(&scaling->ledger.functions[index].slots) > 0;
    if (timed) {
        LIST_PUSH(arena, &result->functions, function);
    } else if (scaling->knows_calls && inclusive->cycles > function.cycles &&
               (counts->has_timed_part ||
                source->called_opening.passes + source->called_windows.passes > 0)) {
        function.shares = inclusive->shares;
        function.lines.count = 0;
        LIST_PUSH(arena, &result->functions, function);
    } else if (function.instructions >= WORTH_MENTION &&
               function.instructions >= scaling->whole.instructions / WORTH_MENTION_ONE_IN) {
        const char *reason = arena_format(arena, "%s of its %" PRIu64 " instructions was sampled",
                                          function.detailed_instructions ? "hardly any" : "none",
                                          function.instructions);
        LIST_PUSH(arena, &result->skipped,
                  (Skipped){function.file, function.name, reason, function.line});
    }
}

static RunTotal sum_up(const Scaling *scaling)
{
    const Profile *profile = scaling->ledger.profile;
    const Slots *slots = &scaling->ledger.whole.slots;
    if (slots_sum(slots) == 0)
        return (RunTotal){0};
    RunTotal total = {ledger_shares(&scaling->ledger, slots), scaling->whole.instructions,
                      cycles_of(scaling, slots), scaling->whole.detailed_instructions};
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        total.unknown_instructions += site->unknown ? site->detailed_executions : 0;
    }
    return total;
}

RunTotal attribute_profile(Arena *arena, const Profile *profile, int issue_width, Result *result)
{
    Arena scratch = {0};
    Scaling scaling = {arena, ledger_create(&scratch, profile, ORIGIN_SIMULATED),
                       ARENA_NEW(&scratch, Counts, profile->functions.count),
                       .issue_width = issue_width, .knows_calls = profile_knows_calls(profile)};
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        count_site(&scaling.functions[site->nest->functions[0]], site);
        count_site(&scaling.whole, site);
    }
    for (size_t i = 0; i < profile->sites.count; i++)
        if (profile->sites.items[i]->passes > 0)
            charge(&scaling, profile->sites.items[i]);
    for (size_t i = 0; i < profile->functions.count; i++)
        list_function(&scaling, i, result);
    order_functions(result);
    if (!scaling.knows_calls && result->inside)
        warnings_add(arena, &result->warnings, WARNING_CALLS_LOST,
                     "The program moves its stacks, so perfcast lost track of what ran inside "
                     "`%s`. Measure without --function.",
                     result->inside);
    RunTotal total = sum_up(&scaling);
    arena_free(&scratch);
    return total;
}
