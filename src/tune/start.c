#include "tune/start.h"

#include "base/clock.h"
#include "base/files/file.h"
#include "base/progress.h"
#include "tune/builds.h"
#include "tune/first_build.h"
#include "tune/search/guesses.h"
#include "tune/search/narrowing.h"
#include "tune/search/race.h"
#include "tune/search/schedule.h"
#include "tune/workspace/paths.h"

#include <inttypes.h>
#include <string.h>

enum { SMALL_CODE = 20 * LARGE_BLOCKS, FIRST_ROUNDS = 3 }; /* a block is about 20 bytes */

/* Builds that must fit for the rebuilder to repay its check, and its winner's last build. */
static const double least_for_rebuilder = 2.7;

/* ---- The artifacts ---- */

static bool learn_baseline(Tuner *tuner, Error *error)
{
    Artifacts *artifacts = &tuner->artifacts;
    const char *first = artifacts->paths.items[0];
    int watch = tuner->request->binaries.count > 0 ? -1 : artifacts_watch(artifacts);
    progress_status("running at -O2");
    bool ok = runner_learn(&tuner->runner, tuner->budget.deadline, error);
    artifacts_keep_opened(artifacts, watch);
    for (size_t i = 0; ok && i < artifacts->paths.count; i++)
        ok = workspace_claim(&tuner->workspace, artifacts->paths.items[i], error);
    if (!ok || artifacts->paths.count > 0)
        return ok && artifacts_adopt(tuner->arena, artifacts, &tuner->workspace.builds.log, error);
    error_set(error, "no workload uses anything that the build makes, such as %s", first);
    return error_hint(error, "check the path in --run, or name the file with --binary");
}

/* ---- The journal ---- */

static bool resume(Tuner *tuner, Error *error)
{
    Journal *journal = &tuner->journal;
    History *history = &tuner->history;
    tuner->runner.clock = journal->head.clock;
    tuner->runner.hertz = journal->head.hertz;
    if (!journal_replay(journal, &tuner->space, history, error))
        return false;
    for (TunedBinary *each = history->binaries.items;
         each < history->binaries.items + history->binaries.count; each++)
        each->is_stored = artifacts_are_stored(&tuner->artifacts, each->hash);
    tuner->budget.start -= journal->spent.seconds;
    tuner->budget.builds += journal->spent.builds;
    progress_note("Going on from the journal, which holds %zu sets and %zu runs.",
                  history->candidates.count, history->samples.count);
    history_start_session(history);
    return journal_add_session(journal, tuner_spent(tuner), error);
}

/* One run finds the clock rate that all later times are scaled to. */
static bool begin(Tuner *tuner, const char *baseline, Error *error)
{
    Journal *journal = &tuner->journal;
    Runner *runner = &tuner->runner;
    RunTimes timing;
    if (journal->head.baseline)
        progress_note(
            "The program has changed since the journal was written, so this starts afresh.");
    return folder_remove(tuner->artifacts.store, error) &&
           (runner->clock != CLOCK_BY_CYCLES ||
            runner_pass(tuner->arena, runner, PASS_TIMED | PASS_BASELINE, tuner->budget.deadline,
                        &timing, error)) &&
           journal_begin(tuner->arena, journal, tuner->request,
                         (JournalHead){baseline, journal->head.epoch, runner->clock, runner->hertz},
                         error);
}

/* ---- -O2 and -O3 ---- */

static bool check_flags_reach(Tuner *tuner, uint64_t digest, Error *error)
{
    Identity identity;
    if (!first_build_level(tuner, "-O0", error) ||
        !artifacts_identify(tuner->arena, &tuner->artifacts, &identity, error))
        return false;
    if (identity.digest != digest)
        return true;
    error_set(error, "-O0, -O2 and -O3 all give the same program");
    return error_hint(
        error,
        "make the build compile everything again, and put no -O of its own after " FLAGS_MARK);
}

/* It follows -O2, so even a build that tracks its flags compiles every file in our view. */
static bool build_o3(Tuner *tuner, Error *error)
{
    const char *failure;
    progress_status("building with -O3");
    if (!builds_make(tuner->arena, tuner, arena_format(tuner->arena, "-O3%s", tuner->extra_flags),
                     &failure, error) ||
        !source_edits_check(&tuner->sources, &tuner->workspace.builds, error))
        return false;
    if (failure && clock_seconds() >= tuner->budget.deadline) {
        error_set(error, "the budget is spent before -O2 and -O3 are built");
        return error_hint(error, "raise --budget");
    }
    return builds_record(tuner, &(Selection){0}, failure, &tuner->levels[LEVEL_O3], error);
}

static bool learn_build(Tuner *tuner, uint64_t baseline, Error *error)
{
    if (history_best(&tuner->history) == NONE) /* there was no time for a run */
        return true;
    double end = tuner->budget.deadline;
    Selection first = guesses_first(tuner);
    bool is_plain = !tuner->request->simulated_cpu && !tuner->request->dataset;
    schedule_search(tuner);
    double room = (tuner->budget.deadline - clock_seconds()) / tuner->budget.baseline_build;
    bool ok = room < least_for_rebuilder ||
              (builds_learn(tuner, "-O3", baseline, is_plain ? &first : NULL, error) &&
               (!tuner->rebuilder || narrowing_choose(tuner, error)));
    tuner->budget.deadline = end;
    return ok;
}

static bool enter_levels(Tuner *tuner, uint64_t digest, Error *error)
{
    const History *history = &tuner->history;
    size_t *levels = tuner->levels;
    tuner->budget.baseline_build = tuner->budget.slowest_build;
    if (!builds_record(tuner, &(Selection){.has[LEVEL_CHOICE] = true}, NULL, &levels[LEVEL_O2],
                       error) ||
        !build_o3(tuner, error))
        return false;
    tuner->budget.level_build = tuner->budget.slowest_build;
    tuner->announced = levels[LEVEL_O2];
    history_binary(history, levels[LEVEL_O2])->is_vetted = true;
    bool same =
        history_binary(history, levels[LEVEL_O2]) == history_binary(history, levels[LEVEL_O3]);
    bool is_in_doubt = same && history->samples.count == 0;
    return race_rounds(tuner, levels, LEVEL_COUNT, FIRST_ROUNDS, error) &&
           learn_build(tuner, digest, error) &&
           (!is_in_doubt || check_flags_reach(tuner, digest, error));
}

bool tuner_start(Tuner *tuner, Error *error)
{
    JournalHead *head = &tuner->journal.head;
    head->epoch = head->baseline ? head->epoch : (long long)time(NULL);
    Identity identity;
    if (!first_build_make(tuner, error) || !learn_baseline(tuner, error) ||
        !artifacts_identify(tuner->arena, &tuner->artifacts, &identity, error) ||
        !tuned_compilers_open(tuner->arena, tuner->request, identity.comments, &tuner->own_flags,
                              &tuner->artifacts.paths, &tuner->compilers, &tuner->space, error))
        return false;
    tuner->code_size = identity.code_size;
    tuner->domain = identity.code_size < SMALL_CODE ? DOMAIN_KERNELS : DOMAIN_APPLICATIONS;
    const char *baseline = arena_format(tuner->arena, "%016" PRIx64, identity.digest);
    bool is_same = head->baseline && strcmp(head->baseline, baseline) == 0;
    return (is_same ? resume(tuner, error) : begin(tuner, baseline, error)) &&
           enter_levels(tuner, identity.digest, error);
}
