#include "tune/search/schedule.h"

#include "base/clock.h"
#include "tune/builds.h"
#include "tune/search/confirm.h"
#include "tune/search/verdict.h"

#include <math.h>

static const double verdict_share = 0.15; /* of the budget, at most, unless it needs more */
static const double build_margin = 1.3, least_build = 0.1;

static double cost_of(const Tuner *tuner, size_t candidate)
{
    return fmax(tuner->history.candidates.items[candidate].build_cost, 1);
}

/* By then the user's command must start, to build the finalist or a level in its place. */
static double last_build_start(const Tuner *tuner, size_t finalist)
{
    const Budget *budget = &tuner->budget;
    double cost = tuner->history.candidates.items[finalist].build_cost;
    double own = builds_tree_holds(tuner, finalist) ? 0
                 : cost > 0                         ? budget->baseline_build * cost
                                                    : budget->slowest_build;
    double seconds = fmax(budget->level_build, own);
    return budget->start + tuner->request->seconds - build_margin * fmax(seconds, least_build);
}

static double verdict_end(const Tuner *tuner, size_t finalist)
{
    return last_build_start(tuner, finalist) - confirm_seconds(tuner);
}

bool schedule_check(const Tuner *tuner, Error *error)
{
    double least = verdict_least_seconds(tuner), build = tuner->budget.slowest_build;
    if (clock_seconds() + least <= verdict_end(tuner, tuner->levels[LEVEL_O2]))
        return true;
    error_set(error,
              "a build takes %.1f s and a run %.1f s, so %.0f s is too short to confirm a result",
              build, tuner_run_seconds(tuner), tuner->request->seconds);
    double enough = tuner_spent(tuner).seconds + 2 * (least + build) + confirm_seconds(tuner) +
                    20 * tuner_candidate_seconds(tuner, tuner->budget.recent_build);
    return error_hint(error, "try --budget %.0fs, or a shorter workload", enough);
}

static double widening_seconds(const Tuner *tuner, size_t finalist)
{
    return build_margin * tuner->budget.whole_rebuild * cost_of(tuner, finalist);
}

bool schedule_affords(const Tuner *tuner, size_t finalist)
{
    bool is_partial =
        tuner->history.candidates.items[finalist].selection.has[tuner_partial_choice(tuner)];
    return clock_seconds() + (is_partial ? widening_seconds(tuner, finalist) : 0) +
               verdict_least_seconds(tuner) <=
           verdict_end(tuner, finalist);
}

/* The fewest rounds, with the control and a little to spare. */
static double short_verdict_seconds(const Tuner *tuner)
{
    return 1.5 * verdict_least_seconds(tuner);
}

void schedule_race(Tuner *tuner)
{
    size_t best = history_best(&tuner->history);
    tuner->budget.deadline = verdict_end(tuner, best) - short_verdict_seconds(tuner) -
                             (tuner->is_partial ? widening_seconds(tuner, best) : 0);
}

void schedule_search(Tuner *tuner)
{
    double verdict = fmin(verdict_full_seconds(tuner), verdict_share * tuner->request->seconds);
    schedule_race(tuner);
    if (tuner->budget.builds >= OPENING_BUILDS)
        tuner->budget.deadline -= fmax(verdict - short_verdict_seconds(tuner), 0);
}

void schedule_verdict(Tuner *tuner, size_t finalist)
{
    tuner->budget.deadline = verdict_end(tuner, finalist);
}

void schedule_confirmation(Tuner *tuner, size_t finalist)
{
    tuner->budget.deadline = last_build_start(tuner, finalist);
}
