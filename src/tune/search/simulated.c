#include "tune/search/simulated.h"

#include "base/clock.h"
#include "base/progress.h"
#include "tune/builds.h"
#include "tune/search/guesses.h"
#include "tune/search/race.h"
#include "tune/search/schedule.h"

#include <math.h>

static const double least_gain = 1.01; /* the sample's own error is about that */

typedef struct {
    Tuner *tuner;
    Tuning *tuning;
    LIST(size_t) candidates; /* one for each of the tuning's simulated sets */
    double seconds;          /* of the last simulation */
    bool is_cut;
} Simulations;

/* Returns why it cannot be told, or NULL. */
static const char *read_cycles(Simulations *all, const SampledRuns *runs, double *cycles)
{
    Tuner *tuner = all->tuner;
    *cycles = 1;
    for (const SampledRun *run = runs->items; run < runs->items + runs->count; run++) {
        const Warning *flaw = run->result ? warnings_unfit(&run->result->warnings) : NULL;
        if (!run->result || flaw)
            return arena_string(tuner->arena, flaw ? flaw->message : run->failure);
        const RunTotal *total = run->result->total;
        *cycles *= pow((double)(total->cycles + total->kernel_cycles), 1 / (double)runs->count);
        all->tuning->cpu = arena_string(tuner->arena, run->result->cpu);
    }
    return NULL;
}

/* NAN if that binary has not been simulated. */
static double cycles_of(const Simulations *all, size_t candidate)
{
    const History *history = &all->tuner->history;
    for (size_t i = 0; i < all->candidates.count; i++)
        if (history_binary(history, all->candidates.items[i]) == history_binary(history, candidate))
            return all->tuning->simulated.items[i].cycles;
    return NAN;
}

static bool has_time(Simulations *all)
{
    all->is_cut = all->is_cut || clock_seconds() + all->seconds >= all->tuner->budget.deadline;
    return !all->is_cut;
}

static bool simulate(Simulations *all, size_t candidate, Error *error)
{
    Tuner *tuner = all->tuner;
    all->is_cut |= candidate == NONE;
    if (!has_time(all) || !isnan(cycles_of(all, candidate)))
        return true;
    const TunedBinary *binary = history_binary(&tuner->history, candidate);
    if (!race_rounds(tuner, &candidate, 1, 1, error))
        return false;
    if (binary->state != TIMING_TIMED || !binary->is_vetted)
        return true;
    const char *flags = tuner_whole_set(tuner->arena, tuner, candidate);
    progress_status("simulating %s", flags);
    Arena scratch = {0};
    SampledRuns runs = {0};
    double start = clock_seconds(), cycles = NAN;
    bool ok = tuner_install(tuner, tuner->history.candidates.items[candidate].binary, error) &&
              runner_sample(&scratch, &tuner->runner, tuner->request->simulated_cpu,
                            tuner->budget.deadline, &runs, error);
    const char *failure = ok ? read_cycles(all, &runs, &cycles) : NULL;
    arena_free(&scratch);
    all->seconds = clock_seconds() - start;
    if (ok && !failure) {
        LIST_PUSH(tuner->arena, &all->candidates, candidate);
        LIST_PUSH(tuner->arena, &all->tuning->simulated, (SimulatedSet){flags, cycles});
    } else if (ok && clock_seconds() >= tuner->budget.deadline) {
        all->is_cut = true;
    } else if (ok && candidate == tuner->levels[LEVEL_O2]) {
        error_set(error, "the -O2 build cannot be simulated: %s", failure);
        return error_hint(error, "leave out --simulate, to time it");
    } else if (ok) {
        TUNER_NOTE(tuner, "%s could not be simulated: %s", flags, failure);
    }
    return ok;
}

static bool simulate_all(Simulations *all, Error *error)
{
    Tuner *tuner = all->tuner;
    for (size_t i = 0; i < LEVEL_COUNT; i++)
        if (!simulate(all, tuner->levels[i], error))
            return false;
    if (all->is_cut) {
        error_set(error, "the budget is spent before -O2 and -O3 are simulated");
        return error_hint(error, "raise --budget, or choose a shorter workload");
    }
    Selections list = guesses_without_timing(tuner);
    for (size_t next = 0, count; next < list.count && has_time(all); next += count) {
        size_t candidates[LARGEST_BATCH], most = tuner_batch_size(tuner);
        count = list.count - next < most ? list.count - next : most;
        if (!builds_provide(tuner, list.items + next, count, candidates, error))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!simulate(all, candidates[i], error))
                return false;
    }
    return true;
}

static TunedSet describe(const Simulations *all, size_t candidate, double speedup)
{
    return (TunedSet){
        tuner_whole_set(all->tuner->arena, all->tuner, candidate), NAN, {speedup, NAN, NAN}};
}

bool simulated_choose(Tuner *tuner, Tuning *tuning, size_t *chosen, Error *error)
{
    Simulations all = {tuner, tuning};
    schedule_confirmation(tuner, tuner->levels[LEVEL_O2]);
    if (!simulate_all(&all, error))
        return false;
    if (all.is_cut)
        tuning_warn(tuner->arena, tuning, TUNING_LITTLE_SEARCH,
                    "The budget ran out before every set was simulated.");
    size_t level = tuner->levels[cycles_of(&all, tuner->levels[LEVEL_O3]) <
                                 cycles_of(&all, tuner->levels[LEVEL_O2])];
    size_t best = level;
    for (size_t i = 0; i < all.candidates.count; i++)
        if (tuning->simulated.items[i].cycles < cycles_of(&all, best))
            best = all.candidates.items[i];
    for (size_t i = 0; i < LEVEL_COUNT; i++) {
        double ratio = cycles_of(&all, tuner->levels[i]) / cycles_of(&all, best);
        if (!isnan(ratio))
            LIST_PUSH(tuner->arena, &tuning->levels,
                      describe(&all, tuner->levels[i], best == level ? NAN : ratio));
    }
    if (best != level)
        tuning->finalist = describe(&all, best, NAN);
    tuning->control = (Estimate){NAN, NAN, NAN};
    tuning->is_gain = cycles_of(&all, level) >= least_gain * cycles_of(&all, best);
    *chosen = tuning->is_gain ? best : level;
    return true;
}
