#include "tune/tuner.h"

#include "base/clock.h"
#include "base/progress.h"
#include "base/text.h"
#include "timing/shell.h"
#include "tune/pgo.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS_A_CANDIDATE = 6, CHECKED_RUNS = 2, KEPT_LEADERS = 8 };
static const double stuck_factor = 10, stuck_seconds = 30; /* a build's limit, from the slowest */
static const double waiting_share = 0.015;  /* of the time, spent waiting for quiet */
static const double overhead_share = 0.035; /* of the budget */
static const double reportable_gain = 0.01; /* a smaller one prints no progress line */

Spent tuner_spent(const Tuner *tuner)
{
    return (Spent){clock_seconds() - tuner->budget.start, tuner->budget.builds};
}

bool tuner_has_spare_time(const Tuner *tuner)
{
    double session = clock_seconds() - tuner->budget.session_start;
    double own = session - tuner->budget.building - tuner->runner.running;
    return own < overhead_share * (tuner->request->seconds + session) / 2;
}

double tuner_build_seconds(const Tuner *tuner)
{
    return (tuner->budget.building - tuner->budget.probing) / fmax(tuner->budget.built, 1);
}

double tuner_run_seconds(const Tuner *tuner)
{
    double seconds = 0;
    for (size_t i = 0; i < tuner->runner.count; i++)
        seconds += 1.1 * tuner->runner.workloads[i].seconds + 0.002;
    return fmax(seconds, tuner->budget.pass_seconds);
}

int tuner_candidates_left(const Tuner *tuner)
{
    double each = tuner_build_seconds(tuner) + RUNS_A_CANDIDATE * tuner_run_seconds(tuner);
    double builds =
        tuner->request->builds ? tuner->request->builds - 1 - tuner->budget.builds : INT_MAX;
    return (int)fmax(0, fmin(builds, (tuner->budget.deadline - clock_seconds()) / each));
}

/* ---- Building ---- */

const char *tuner_build_command(Arena *arena, const Tuner *tuner, const char *flags)
{
    return request_build_command(arena, tuner->request,
                                 arena_format(arena, "%s%s", flags, tuner->kept_flags));
}

/* One date for all builds, or __TIME__ would make each differ. */
bool tuner_run_build(Arena *arena, Tuner *tuner, const char *script, const char **failure,
                     Error *error)
{
    Budget *budget = &tuner->budget;
    const char *log = arena_format(arena, "%s/build.log", tuner->journal.folder);
    const char *date[] = {arena_format(arena, "SOURCE_DATE_EPOCH=%lld", tuner->journal.head.epoch),
                          NULL};
    double start = clock_seconds(), limit = budget->deadline - start;
    if (tuner->history.candidates.count >= LEVEL_COUNT)
        limit = fmin(limit, stuck_factor * budget->slowest_build + stuck_seconds);
    Command command = shell_command(arena, script, log, log, limit);
    command.environment = getenv("SOURCE_DATE_EPOCH") ? NULL : date;
    ProcessResult outcome;
    if (!workspace_run(arena, &tuner->workspace, &tuner->workspace.builds, &command, &outcome,
                       error))
        return false;
    double seconds = clock_seconds() - start;
    budget->built++;
    budget->building += seconds;
    budget->slowest_build = fmax(budget->slowest_build, outcome.timed_out ? 0 : seconds);
    *failure = outcome.status == 0
                   ? NULL
                   : arena_format(arena, "the build %s", shell_failure(arena, &command, outcome));
    return true;
}

bool tuner_make(Arena *arena, Tuner *tuner, const char *flags, const char **failure, Error *error)
{
    artifacts_remove(&tuner->artifacts);
    tuner->budget.builds++;
    return tuner_run_build(arena, tuner, tuner_build_command(arena, tuner, flags), failure, error);
}

static void note_failure(Tuner *tuner, const char *flags, const char *reason)
{
    if (!tuner->first_failure)
        tuner->first_failure = arena_string(tuner->arena, reason);
    if (tuner->request->verbose)
        progress_note("dropped %s: %s", flags, reason);
}

bool tuner_record_build(Tuner *tuner, const Selection *selection, const char *failure,
                        size_t *candidate, Error *error)
{
    Arena scratch = {0};
    Identity identity;
    Error missing;
    const char *flags = selection_flags(&scratch, &tuner->space, selection), *hash = "";
    if (!failure && artifacts_identify(&scratch, &tuner->artifacts, &identity, &missing))
        hash = arena_format(&scratch, "%016" PRIx64, identity.digest);
    else
        note_failure(tuner, flags, failure = failure ? failure : missing.message);
    *candidate = history_add_build(&tuner->history, flags, selection, hash);
    TunedBinary *binary = history_binary(&tuner->history, *candidate);
    bool ok = journal_add_build(&tuner->journal, tuner_spent(tuner), flags, hash, failure, error);
    if (ok && binary->state == TIMING_TIMED && !binary->is_stored)
        ok = binary->is_stored = artifacts_store(&tuner->artifacts, hash, error);
    arena_free(&scratch);
    return ok;
}

static bool build_anew(Arena *arena, Tuner *tuner, const Selection *selection, size_t *candidate,
                       Error *error)
{
    const char *failure = NULL;
    *candidate = NONE;
    if (!pgo_provide_profile(arena, tuner, selection, &failure, error))
        return false;
    if (tuner->request->builds && tuner->budget.builds >= tuner->request->builds - 1)
        return true;
    const char *flags =
        arena_format(arena, "%s%s", pgo_flags(arena, tuner, selection, NULL), tuner->extra_flags);
    if ((!failure && !tuner_make(arena, tuner, flags, &failure, error)) ||
        !source_edits_check(&tuner->sources, &tuner->workspace.builds, error))
        return false;
    return (failure && clock_seconds() >= tuner->budget.deadline) ||
           tuner_record_build(tuner, selection, failure, candidate, error);
}

bool tuner_build(Tuner *tuner, const Selection *selection, size_t *candidate, Error *error)
{
    Arena scratch = {0};
    *candidate = history_find_candidate(&tuner->history,
                                        selection_flags(&scratch, &tuner->space, selection));
    const TunedBinary *known =
        *candidate == NONE ? NULL : history_binary(&tuner->history, *candidate);
    bool ok = (known && (known->is_stored || known->state != TIMING_TIMED)) ||
              build_anew(&scratch, tuner, selection, candidate, error);
    arena_free(&scratch);
    return ok;
}

/* ---- Running ---- */

static const char *flags_of(const History *history, size_t binary)
{
    const Candidate *candidate = history->candidates.items;
    while (candidate->binary != binary)
        candidate++;
    return candidate->flags;
}

static bool run_pass(Arena *arena, Tuner *tuner, const TunedBinary *own, unsigned kind,
                     RunTimes *timing, Error *error)
{
    Budget *budget = &tuner->budget;
    bool is_baseline = own == history_binary(&tuner->history, tuner->levels[LEVEL_O2]);
    double start = clock_seconds(), patience = tuner->runner.patience;
    if (!artifacts_install(&tuner->artifacts, own->hash, error) ||
        !runner_pass(arena, &tuner->runner, kind | (is_baseline ? PASS_BASELINE : 0),
                     budget->deadline, timing, error))
        return false;
    double seconds = clock_seconds() - start - fmax(patience - fmax(tuner->runner.patience, 0), 0);
    if (is_baseline && kind & PASS_TIMED)
        budget->pass_seconds += (seconds - budget->pass_seconds) / 2;
    return true;
}

static bool vet_and_time(Arena *arena, Tuner *tuner, TunedBinary *own, RunTimes *timing,
                         Error *error)
{
    if (!own->is_vetted && tuner->workspace.watches) {
        if (!run_pass(arena, tuner, own, PASS_CHECKED, timing, error))
            return false;
        if (timing->state != TIMING_TIMED)
            return true;
    }
    own->is_vetted = true;
    unsigned kind = PASS_TIMED | (own->checks < CHECKED_RUNS ? PASS_CHECKED : 0);
    return run_pass(arena, tuner, own, kind, timing, error);
}

/* A file may hold something, such as the hour, that did not vary in the first runs at -O2. So
 * before a file rejects a binary, -O2 is run again. */
static bool time_or_relax(Arena *arena, Tuner *tuner, TunedBinary *own, RunTimes *timing,
                          Error *error)
{
    int relaxations = tuner->runner.relaxations;
    RunTimes baseline;
    if (!vet_and_time(arena, tuner, own, timing, error))
        return false;
    if (!timing->blames_file || timing->is_cut)
        return true;
    if (!run_pass(arena, tuner, history_binary(&tuner->history, tuner->levels[LEVEL_O2]),
                  PASS_CHECKED, &baseline, error))
        return false;
    timing->is_cut = baseline.is_cut;
    return tuner->runner.relaxations == relaxations ||
           vet_and_time(arena, tuner, own, timing, error);
}

bool tuner_time(Arena *arena, Tuner *tuner, size_t binary, RunTimes *timing, Error *error)
{
    TunedBinary *own = &tuner->history.binaries.items[binary];
    Budget *budget = &tuner->budget;
    tuner->runner.patience =
        tuner_has_spare_time(tuner)
            ? tuner->runner.patience + waiting_share * (clock_seconds() - budget->credited)
            : 0;
    budget->credited = clock_seconds();
    if (!time_or_relax(arena, tuner, own, timing, error))
        return false;
    own->checks++;
    if (timing->is_cut)
        return true;
    if (timing->state == TIMING_TIMED) {
        history_add_sample(&tuner->history, binary, timing->time, timing->disturbed);
        return journal_add_run(&tuner->journal, tuner_spent(tuner), own->hash, timing->seconds,
                               tuner->runner.count, timing->disturbed, error);
    }
    if (own == history_binary(&tuner->history, tuner->levels[LEVEL_O2])) {
        error_set(error, "the -O2 build no longer does what it did at first: %s", timing->reason);
        return error_hint(error,
                          "make each run independent of the last, or use --ignore or --check");
    }
    own->state = timing->state;
    note_failure(tuner, flags_of(&tuner->history, binary), timing->reason);
    return journal_add_rejection(&tuner->journal, tuner_spent(tuner), own->hash, own->state,
                                 timing->reason, error);
}

void tuner_prune(Tuner *tuner)
{
    History *history = &tuner->history;
    size_t kept[KEPT_LEADERS + LEVEL_COUNT] = {tuner->levels[LEVEL_O2], tuner->levels[LEVEL_O3]};
    size_t count = LEVEL_COUNT + history_leaders(history, kept + LEVEL_COUNT, KEPT_LEADERS);
    for (size_t i = 0; i < history->binaries.count; i++) {
        TunedBinary *binary = &history->binaries.items[i];
        size_t j = 0;
        while (j < count && history_binary(history, kept[j]) != binary)
            j++;
        if (j == count && binary->is_stored) {
            artifacts_discard(&tuner->artifacts, binary->hash);
            binary->is_stored = false;
        }
    }
}

void tuner_show(Tuner *tuner, const char *stage)
{
    const History *history = &tuner->history;
    size_t best = history_best(history);
    const char *flags = history->candidates.items[best].flags;
    double score = history_binary(history, best)->score;
    double speedup = exp(history_binary(history, tuner->levels[LEVEL_O2])->score - score);
    Spent spent = tuner_spent(tuner);
    if (score < history_binary(history, tuner->announced)->score - reportable_gain) {
        progress_note("%4.0f s, %3d builds: %.2fx with %s", spent.seconds, spent.builds, speedup,
                      flags);
        tuner->announced = best;
    }
    progress_status("%4.0f s of %.0f, %d builds: %s; so far %.2fx the speed of -O2", spent.seconds,
                    tuner->request->seconds, spent.builds, stage, speedup);
    Buffer farewell = {0};
    buffer_format(&farewell,
                  "\nperfcast: stopped. The best so far, not yet confirmed: %s%s\n"
                  "The same command goes on from here.%s\n",
                  flags, tuner->kept_flags,
                  tuner->workspace.watches ? "" : " Rebuild before you use the program.");
    process_set_signal_message(buffer_text(&farewell));
    buffer_free(&farewell);
}
