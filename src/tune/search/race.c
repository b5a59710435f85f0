#include "tune/search/race.h"

#include "base/clock.h"
#include "tune/builds.h"

#include <math.h>

enum { FEWEST_RUNS = 3, MOST_RUNS = 8, FINALISTS = 4, PLAY_OFF_ROUNDS = 6 };
static const double clear = 2.5;     /* standard errors */
static const double precise = 0.002; /* a standard error past which more runs are wasted */

static bool has_time(const Tuner *tuner)
{
    return clock_seconds() + tuner_run_seconds(tuner) < tuner->budget.deadline;
}

static bool run(Tuner *tuner, size_t candidate, Error *error)
{
    const TunedBinary *binary = history_binary(&tuner->history, candidate);
    if (binary->state != TIMING_TIMED || !binary->is_stored || !has_time(tuner))
        return true;
    Arena scratch = {0};
    RunTimes timing;
    bool ok = tuner_time(&scratch, tuner, tuner->history.candidates.items[candidate].binary,
                         &timing, error);
    arena_free(&scratch);
    return ok;
}

static bool is_behind(const History *history, size_t candidate, size_t best)
{
    const TunedBinary *a = history_binary(history, candidate), *b = history_binary(history, best);
    double error = hypot(tuned_binary_error(history, a), tuned_binary_error(history, b));
    return a->score - b->score > clear * error;
}

static bool is_settled(const History *history, size_t candidate, size_t best)
{
    const TunedBinary *own = history_binary(history, candidate);
    size_t runs = own->samples.count;
    return own->state != TIMING_TIMED || (runs > 0 && is_behind(history, candidate, best)) ||
           (runs >= FEWEST_RUNS && tuned_binary_error(history, own) < precise);
}

static bool race_one(Tuner *tuner, size_t candidate, Error *error)
{
    const History *history = &tuner->history;
    size_t best = history_best(history);
    if (candidate == NONE || history_binary(history, candidate)->samples.count > 0)
        return true;
    double most =
        fmin(MOST_RUNS, FEWEST_RUNS + tuner->budget.recent_build / tuner_run_seconds(tuner) / 2);
    for (int runs = 0; runs < (int)most && !is_settled(history, candidate, best); runs++)
        if ((runs % 3 == 2 && !run(tuner, best, error)) || !run(tuner, candidate, error))
            return false;
    return true;
}

/* The leader's runs show the machine's drift. */
bool race_candidates(Tuner *tuner, const Selection *selections, size_t count, size_t *candidates,
                     Error *error)
{
    bool ok = builds_provide(tuner, selections, count, candidates, error) &&
              run(tuner, history_best(&tuner->history), error);
    for (size_t i = 0; ok && i < count; i++)
        ok = race_one(tuner, candidates[i], error);
    return ok;
}

bool race_rounds(Tuner *tuner, const size_t *candidates, size_t count, int rounds, Error *error)
{
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < count; i++)
            if (!run(tuner, candidates[i], error))
                return false;
    return true;
}

bool race_play_off(Tuner *tuner, Error *error)
{
    for (int round = 0; round < PLAY_OFF_ROUNDS; round++) {
        size_t leaders[FINALISTS], count = history_leaders(&tuner->history, leaders, FINALISTS);
        size_t close = 1;
        for (size_t i = 1; i < count; i++)
            if (!is_behind(&tuner->history, leaders[i], leaders[0]))
                leaders[close++] = leaders[i];
        if (close > 1 && !race_rounds(tuner, leaders, close, 1, error))
            return false;
    }
    return true;
}
