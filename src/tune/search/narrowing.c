#include "tune/search/narrowing.h"

#include "base/clock.h"
#include "base/progress.h"
#include "tune/rebuild/hot_files.h"

/* A search in the hot files alone must try this many times as many sets. Its winner needs one more
 * build, which moves the code and may lose the gain. */
static const double least_narrowing_gain = 1.8, widening_builds = 1.5;

/* `part` is the hot files' share of the compiling. */
static bool narrowing_pays(const Tuner *tuner, double part)
{
    double whole = tuner->budget.whole_rebuild, left = tuner->budget.deadline - clock_seconds();
    double hot_sets =
        (left - widening_builds * whole) / tuner_candidate_seconds(tuner, part * whole);
    double whole_sets = left / tuner_candidate_seconds(tuner, whole);
    return hot_sets >= least_narrowing_gain * whole_sets;
}

bool narrowing_choose(Tuner *tuner, Error *error)
{
    Rebuilder *rebuilder = tuner->rebuilder;
    RebuiltFiles all = rebuilder_files(rebuilder, false);
    if (all.count < 2 || tuner->request->simulated_cpu || !narrowing_pays(tuner, 0))
        return true;
    progress_status("finding the hot files");
    size_t baseline = tuner->history.candidates.items[tuner->levels[LEVEL_O2]].binary;
    if (!tuner_install(tuner, baseline, error) ||
        !hot_files_find(rebuilder, &tuner->runner, tuner->budget.deadline, error))
        return false;
    double part = rebuilder_files(rebuilder, true).seconds / all.seconds;
    tuner->is_partial = narrowing_pays(tuner, part);
    if (tuner->is_partial)
        tuner->budget.recent_build = tuner->budget.whole_rebuild * part;
    return true;
}
