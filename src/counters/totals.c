/* Each limit is set so that an ordinary run, with multiplexed events, stays within it. */
#include "counters/totals.h"

#include <inttypes.h>
#include <math.h>

/* The two clocks of a run stop a moment apart, which is not multiplexing. */
static const double FULL_COVERAGE = 0.98;

typedef struct {
    Arena *arena;
    const CounterMachine *machine;
    const CounterSet *set;
    const CounterTotals *totals;
    Warnings *warnings;
} WarningContext;

#define WARN(context, kind, ...)                                                                   \
    warnings_add((context)->arena, (context)->warnings, WARNING_##kind, __VA_ARGS__)

double counter_totals_coverage(const CounterTotals *totals, TopDownEvent event)
{
    double part = totals->running[event] / totals->followed_seconds;
    return totals->running[event] == 0 ? 0 : part < FULL_COVERAGE ? part : 1;
}

void counter_totals_scale(const CounterTotals *totals, const double counts[EVENT_COUNT],
                          double scaled[EVENT_COUNT])
{
    for (TopDownEvent event = 0; event < EVENT_COUNT; event++) {
        double coverage = counter_totals_coverage(totals, event);
        scaled[event] = coverage > 0 ? counts[event] / coverage : 0;
    }
}

static TopDownEvent least_covered(const CounterSet *set, const CounterTotals *totals)
{
    TopDownEvent least = set->counters[0].event;
    for (int i = 1; i < set->count; i++)
        if (totals->running[set->counters[i].event] < totals->running[least])
            least = set->counters[i].event;
    return least;
}

static void warn_of_multiplexing(const WarningContext *context)
{
    enum { LEAST_TURNS = 5 };
    const CounterTotals *totals = context->totals;
    TopDownEvent event = least_covered(context->set, totals);
    double coverage = counter_totals_coverage(totals, event);
    if (coverage == 0)
        WARN(
            context, MULTIPLEXING,
            "The run ended before %s was scheduled on a counter, so it reads as 0. Run for longer, "
            "or use --backend simulated.",
            *event_names(event));
    else if (coverage < 0.2 ||
             (coverage < 1 && totals->running[event] < LEAST_TURNS * context->machine->tick))
        WARN(
            context, MULTIPLEXING,
            "The events were multiplexed, and %s was counted for only %.0f%% of the run (%.0f ms), "
            "which is too little to scale up. Run for longer, and stop other profilers.",
            *event_names(event), 100 * coverage, 1e3 * totals->running[event]);
}

/* The kernel stops a throttled counter until the next tick, and its running time does not tell. */
static void warn_of_throttling(const WarningContext *context)
{
    const CounterTotals *totals = context->totals;
    if ((double)totals->throttlings * context->machine->tick > 0.01 * totals->followed_seconds)
        WARN(context, THROTTLED,
             "The kernel throttled a counter %" PRIu64
             " times for sampling too fast, so the shares "
             "and the cycles miss some counts. Raise kernel.perf_event_max_sample_rate, or run "
             "again: "
             "perfcast keeps to the limit that it finds at the start.",
             totals->throttlings);
}

/* Each thread starts its period anew on each CPU, so a brief one is never sampled. */
static void warn_of_samples(const WarningContext *context)
{
    const CounterTotals *totals = context->totals;
    double cycles = totals->counts[EVENT_CYCLES];
    double period = (double)counter_set_find(context->set, EVENT_CYCLES)->period;
    if (totals->lost > totals->records / 100)
        WARN(context, LOST_SAMPLES,
             "The kernel dropped %" PRIu64 " of %" PRIu64 " samples, so some functions are "
             "undercounted. Run on a quieter machine.",
             totals->lost, totals->lost + totals->records);
    else if (cycles > 2 * LEAST_SAMPLES_FOR_FUNCTION * period &&
             totals->placed_cycles < 0.75 * cycles)
        WARN(context, LOST_SAMPLES,
             "The samples cover only %.0f%% of the cycles, as when processes are very brief, "
             "so some functions are undercounted. --backend simulated sees them all.",
             100 * totals->placed_cycles / cycles);
    else if (totals->samples < LEAST_SAMPLES_FOR_FUNCTION)
        WARN(context, FEW_SAMPLES,
             "The run gave %" PRIu64 " of the %d samples that a function needs, so there is only "
             "a total. Run for longer, or use --backend simulated.",
             totals->samples, LEAST_SAMPLES_FOR_FUNCTION);
}

static void warn_of_missed_time(const WarningContext *context)
{
    const CounterTotals *totals = context->totals;
    double efficiency = totals->efficiency_seconds / totals->seconds;
    double missed = 1 - efficiency - totals->followed_seconds / totals->seconds;
    if (efficiency > 0.01)
        WARN(context, EFFICIENCY_CORES,
             "The program moved to efficiency cores for %.0f%% of its time, which the figures "
             "leave out. Keep it from setting its own affinity, or use --backend simulated.",
             100 * efficiency);
    if (missed > 0.05)
        WARN(context, LOST_SAMPLES,
             "The figures leave out %.0f%% of the time, in threads or processes that were too "
             "brief or too many to follow. --backend simulated sees them all.",
             100 * missed);
    if (totals->user_seconds > 1.1 * totals->seconds + 0.05)
        WARN(context, LOST_SAMPLES,
             "The figures leave out %.2f of %.2f s, in processes that could not be counted. Linux "
             "takes the counters from a set-user-ID program.",
             totals->user_seconds - totals->seconds, totals->user_seconds);
}

/* A thread's slots are only those that its sibling did not take. */
static void warn_of_sibling(const WarningContext *context)
{
    double counts[EVENT_COUNT], slots[SHARE_COUNT];
    counter_totals_scale(context->totals, context->totals->counts, counts);
    double own = counter_set_apply(context->set, counts, counter_own_cycles(counts), slots);
    double taken = 1 - own / (context->set->width * counts[EVENT_CYCLES]);
    if (context->machine->has_siblings && context->totals->samples >= LEAST_SAMPLES_FOR_FUNCTION &&
        taken > 0.15)
        WARN(context, BUSY_SIBLING,
             "Another hardware thread took about %.0f%% of the core's slots. The shares cover the "
             "rest, and the cycle counts are higher than on an idle core. Leave the sibling CPUs "
             "idle, or use --backend simulated.",
             100 * taken);
}

void counter_totals_describe(Arena *arena, const CounterMachine *machine, const CounterSet *set,
                             const CounterTotals *totals, Result *result)
{
    double coverage = counter_totals_coverage(totals, least_covered(set, totals));
    result->cpu_note = arena_format(
        arena, "perfcast's use of these counters has not been checked on a real CPU%s%s",
        counter_machine_needs_pinning(machine) ? ". The program was kept to the performance cores"
                                               : "",
        coverage > 0 && coverage < 1 ? arena_format(arena,
                                                    ". The events were multiplexed, and each was "
                                                    "counted for at least %.0f%% of the run",
                                                    100 * coverage)
                                     : "");
    WarningContext context = {arena, machine, set, totals, &result->warnings};
    warn_of_missed_time(&context);
    warn_of_throttling(&context);
    warn_of_samples(&context);
    warn_of_multiplexing(&context);
    warn_of_sibling(&context);
    if (set->is_blurred)
        WARN(&context, BLURRED,
             "Functions and lines marked ~ are blurred, and get no bottleneck: only PERF_METRICS "
             "works here, so all code that runs within about a millisecond shares its figures. "
             "The total is not blurred. --backend simulated tells functions apart.");
}
