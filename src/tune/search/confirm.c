#include "tune/search/confirm.h"

#include "base/clock.h"
#include "base/progress.h"
#include "timing/harness.h"

#include <math.h>

enum { LEVEL, WINNER, VARIANTS };
enum { USUAL_ROUNDS = 10, MOST_ROUNDS = 16, MOST_ATTEMPTS = 2 };
static const double most_disturbed = 0.1;

typedef struct {
    Tuner *tuner;
    size_t candidates[VARIANTS];
    const char *fault;
} Confirmation;

static double round_seconds(const Tuner *tuner)
{
    const TuneRequest *request = tuner->request;
    double seconds = 0;
    for (size_t i = 0; i < request->confirmations.count; i++)
        seconds += 1.15 * tuner->runner.workloads[request->runs.count + i].seconds + 0.005;
    return VARIANTS * seconds;
}

double confirm_seconds(const Tuner *tuner)
{
    return (USUAL_ROUNDS + 1) * round_seconds(tuner);
}

static bool run_pass(Confirmation *confirmation, size_t variant, unsigned kind, RunTimes *timing,
                     Error *error)
{
    Tuner *tuner = confirmation->tuner;
    size_t binary = tuner->history.candidates.items[confirmation->candidates[variant]].binary;
    if (!tuner_install(tuner, binary, error) ||
        !runner_pass(tuner->arena, &tuner->runner, kind, tuner->budget.deadline, timing, error))
        return false;
    if (timing->reason && !timing->is_cut)
        confirmation->fault =
            arena_format(tuner->arena, "with %s, %s",
                         variant == WINNER ? "them" : "the plain level", timing->reason);
    return true;
}

static bool run_attempt(void *context, Attempt *attempt, Error *error)
{
    Confirmation *confirmation = context;
    RunTimes timing;
    if (!run_pass(confirmation, attempt->variant, PASS_TIMED, &timing, error))
        return false;
    for (size_t i = 0; i < confirmation->tuner->runner.count; i++)
        attempt->times[i].seconds = timing.seconds[i];
    attempt->disturbed = timing.disturbed;
    attempt->is_skipped = timing.reason != NULL;
    return true;
}

static bool run_rounds(Confirmation *confirmation, Harness *harness, Error *error)
{
    Tuner *tuner = confirmation->tuner;
    RunTimes timing;
    bool ok = true;
    for (size_t variant = 0; ok && variant < VARIANTS; variant++)
        ok = run_pass(confirmation, variant, PASS_CHECKED, &timing, error);
    for (int round = 0; ok && !confirmation->fault && round < MOST_ROUNDS &&
                        clock_seconds() + round_seconds(tuner) < tuner->budget.deadline;
         round++) {
        progress_status("confirming: round %d", round + 1);
        ok = harness_run_round(harness, error);
    }
    return ok;
}

bool confirm_winner(Tuner *tuner, size_t level, size_t *chosen, Tuning *tuning, Error *error)
{
    Arena *arena = tuner->arena;
    const StringList *scripts = &tuner->request->confirmations;
    if (scripts->count == 0 || !tuning->is_gain)
        return true;
    Confirmation confirmation = {tuner, {level, *chosen}};
    Harness harness = harness_create(
        arena, (HarnessOptions){VARIANTS, scripts->count, .most_attempts = MOST_ATTEMPTS,
                                most_disturbed, &tuner->random, run_attempt, &confirmation});
    runner_select(&tuner->runner, true);
    bool ok = run_rounds(&confirmation, &harness, error);
    runner_select(&tuner->runner, false);
    for (size_t i = 0; i < scripts->count; i++)
        LIST_PUSH(arena, &tuning->confirmations,
                  (TunedWorkload){scripts->items[i], harness_speedup(&harness, WINNER, LEVEL, i)});
    Estimate speedup = harness_speedup(&harness, WINNER, LEVEL, ALL_WORKLOADS);
    if (!ok || (!confirmation.fault && speedup.low > 1))
        return ok;
    tuning_warn(arena, tuning, TUNING_NOT_CONFIRMED, "%s won on --run, but not on --confirm: %s.",
                tuning->finalist.flags,
                confirmation.fault     ? confirmation.fault
                : isnan(speedup.value) ? "the budget ran out"
                                       : "they are not clearly faster there");
    tuning->is_gain = false;
    tuning->parts.count = 0;
    *chosen = level;
    return true;
}
