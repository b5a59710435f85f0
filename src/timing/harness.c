#include "timing/harness.h"

#include <math.h>
#include <stdlib.h>

Harness harness_create(Arena *arena, HarnessOptions options)
{
    return (Harness){arena, options, ARENA_NEW(arena, Variant, options.variants)};
}

/* ---- Running ---- */

static bool run_until_quiet(Harness *harness, Attempt *attempt, Error *error)
{
    const HarnessOptions *options = &harness->options;
    for (int count = 1;; count++) {
        *attempt = (Attempt){attempt->variant, attempt->workload, attempt->times};
        if (!options->run(options->context, attempt, error))
            return false;
        if (attempt->is_skipped || attempt->state != TIMING_TIMED ||
            attempt->disturbed <= options->most_disturbed)
            return true;
        if (attempt->is_last || count >= options->most_attempts) {
            harness->noisy++;
            return true;
        }
        harness->repeated++;
    }
}

static bool run_variant(Harness *harness, size_t index, Error *error)
{
    const HarnessOptions *options = &harness->options;
    Variant *variant = &harness->variants[index];
    TimedRun *times = ARENA_NEW(harness->arena, TimedRun, options->workloads);
    for (size_t i = 0; i < (options->runs_workloads_apart ? options->workloads : 1); i++) {
        Attempt attempt = {index, options->runs_workloads_apart ? i : ALL_WORKLOADS, times};
        if (!run_until_quiet(harness, &attempt, error))
            return false;
        if (attempt.is_skipped)
            return true;
        if (attempt.state != TIMING_TIMED) {
            *variant = (Variant){attempt.state};
            return true;
        }
    }
    LIST_PUSH(harness->arena, &variant->rounds, times);
    return true;
}

bool harness_run_round(Harness *harness, Error *error)
{
    size_t *order = ARENA_NEW(harness->arena, size_t, harness->options.variants), count = 0;
    for (size_t i = 0; i < harness->options.variants; i++)
        if (harness->variants[i].state == TIMING_TIMED && !harness->variants[i].sits_out)
            order[count++] = i;
    random_shuffle(harness->options.random, order, count);
    for (size_t i = 0; i < count; i++)
        if (!run_variant(harness, order[i], error))
            return false;
    return true;
}

/* ---- Results ---- */

static double log_seconds(const Harness *harness, size_t variant, size_t round, size_t workload)
{
    const TimedRun *times = harness->variants[variant].rounds.items[round];
    if (workload != ALL_WORKLOADS)
        return log(times[workload].seconds);
    double sum = 0;
    for (size_t i = 0; i < harness->options.workloads; i++)
        sum += log(times[i].seconds);
    return sum / (double)harness->options.workloads;
}

double harness_seconds(const Harness *harness, size_t variant)
{
    size_t rounds = harness->variants[variant].rounds.count;
    if (rounds == 0)
        return NAN;
    double *logs = heap_alloc(rounds, sizeof *logs);
    for (size_t i = 0; i < rounds; i++)
        logs[i] = log_seconds(harness, variant, i, ALL_WORKLOADS);
    double median = quantile(logs, rounds, 0.5);
    free(logs);
    return exp(median);
}

Estimate harness_speedup(const Harness *harness, size_t variant, size_t other, size_t workload)
{
    size_t own = harness->variants[variant].rounds.count;
    size_t theirs = harness->variants[other].rounds.count, rounds = own < theirs ? own : theirs;
    if (rounds < FEWEST_FOR_INTERVAL)
        return (Estimate){NAN, NAN, NAN};
    double *gains = heap_alloc(rounds, sizeof *gains);
    for (size_t i = 0; i < rounds; i++)
        gains[i] =
            log_seconds(harness, other, i, workload) - log_seconds(harness, variant, i, workload);
    Estimate gain = robust_centre(gains, rounds);
    free(gains);
    return (Estimate){exp(gain.value), exp(gain.low), exp(gain.high)};
}

bool harness_control_failed(Estimate control, double least_gain)
{
    return control.low > least_gain || control.high < 1 / least_gain;
}
