#include "tune/tune.h"

#include "base/clock.h"
#include "base/files/file.h"
#include "base/process.h"
#include "base/progress.h"
#include "pipeline/host_cpu.h"
#include "tune/caveats.h"
#include "tune/dataset_export.h"
#include "tune/first_build.h"
#include "tune/pgo.h"
#include "tune/search/race.h"
#include "tune/search/search.h"
#include "tune/search/verdict.h"
#include "tune/start.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/resource.h>

static const double verdict_share = 0.2; /* of the budget, at most, unless it needs more */
static const double last_build_margin = 1.3;

static bool open_tuner(Tuner *tuner, Error *error)
{
    Arena *arena = tuner->arena;
    const TuneRequest *request = tuner->request;
    if (!workspace_open(arena, request, &tuner->workspace, error) ||
        !journal_open(arena, request, &tuner->journal, error))
        return false;
    const char *folder = tuner->journal.folder;
    if (request->allowed & NEEDS_PROFILE && folder[strspn(folder, PLAIN_CHARACTERS)]) {
        error_at(error, folder, 0, "a profile's path goes into the flags, so it must be plain");
        return error_hint(error, "name a folder without spaces or signs with --journal");
    }
    workspace_exclude(&tuner->workspace, folder);
    tuner->artifacts.store = arena_format(arena, "%s/perfcast-binaries", folder);
    tuner->budget.deadline = tuner->budget.start + request->seconds;
    return runner_open(arena, request, &tuner->workspace,
                       arena_format(arena, "%s/perfcast-outputs", folder), &tuner->runner, error);
}

/* The verdict must be reached by then, so that the winner can still be built. */
static double verdict_deadline(const Tuner *tuner)
{
    return tuner->budget.start + tuner->request->seconds -
           last_build_margin * fmax(tuner->budget.slowest_build, 0.1);
}

static bool plan(Tuner *tuner, Error *error)
{
    double least = verdict_least_seconds(tuner), end = verdict_deadline(tuner);
    if (clock_seconds() + least > end) {
        error_set(
            error,
            "a build takes %.1f s and a run %.1f s, so %.0f s is too short to confirm a result",
            tuner_build_seconds(tuner), tuner_run_seconds(tuner), tuner->request->seconds);
        double enough = tuner_spent(tuner).seconds + 2 * least +
                        20 * (tuner_build_seconds(tuner) + 4 * tuner_run_seconds(tuner));
        return error_hint(error, "try --budget %.0fs, or a shorter workload", enough);
    }
    tuner->budget.deadline = end - tuner->budget.slowest_build -
                             fmax(1.2 * least, fmin(verdict_full_seconds(tuner),
                                                    verdict_share * tuner->request->seconds));
    return true;
}

/* The best binary of an earlier session may have lost its copy, or may fail this session's
 * checks. */
static bool fetch_best(Tuner *tuner, Error *error)
{
    const History *history = &tuner->history;
    for (size_t best = NONE, candidate; best != history_best(history);) {
        best = history_best(history);
        Selection selection = history->candidates.items[best].selection;
        if (!tuner_build(tuner, &selection, &candidate, error) ||
            (!history_binary(history, best)->is_vetted && !race_rounds(tuner, &best, 1, 1, error)))
            return false;
    }
    return true;
}

static bool is_users(const SavedFile *file, const void *context)
{
    const Tuner *tuner = context;
    return artifacts_exclude(&tuner->artifacts, &tuner->workspace.builds.log, file);
}

/* Otherwise the objects of some other set would be left for the next `make` to link. */
static bool build_chosen(Tuner *tuner, size_t chosen, const char *flags, Tuning *tuning,
                         Error *error)
{
    const char *failure, *hash = history_binary(&tuner->history, chosen)->hash;
    Identity identity;
    Error missing;
    progress_status("building with the chosen flags");
    tuner->budget.deadline = tuner->budget.start + tuner->request->seconds;
    if (!tuner_make(tuner->arena, tuner, flags, &failure, error))
        return false;
    if (failure || !artifacts_identify(tuner->arena, &tuner->artifacts, &identity, &missing)) {
        tuning_warn(tuner->arena, tuning, TUNING_NOT_BUILT,
                    "The last build, with these flags, did not finish. Rebuild to use them.");
        return true;
    }
    if (strcmp(hash, arena_format(tuner->arena, "%016" PRIx64, identity.digest)) != 0 &&
        !*tuner->extra_flags)
        TUNER_NOTE(
            tuner,
            "The build is not repeatable: the same flags gave another program than was timed.");
    first_build_remember(tuner, flags);
    return workspace_keep_builds(&tuner->workspace, is_users, tuner, error);
}

static void sum_up(Tuner *tuner, Tuning *tuning)
{
    const History *history = &tuner->history;
    for (size_t i = 0; i < history->candidates.count; i++)
        tuning->dropped[history_binary(history, i)->state]++;
    for (size_t i = 0; i < history->binaries.count; i++)
        tuning->binaries += history->binaries.items[i].state != TIMING_UNBUILT;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    tuning->clock = clock_key(tuner->runner.clock);
    tuning->compiler = tuner->compiler;
    tuning->cpu = arena_string(tuner->arena, host_detect().name);
    tuning->journal = tuner->journal.folder;
    tuning->builds = tuner->budget.builds;
    tuning->runs = history->samples.count;
    tuning->seconds = tuner_spent(tuner).seconds;
    tuning->session_seconds = clock_seconds() - tuner->budget.session_start;
    tuning->building = tuner->budget.building;
    tuning->running = tuner->runner.running;
    tuning->peak = (double)usage.ru_maxrss / 1024;
    tuning->notes = tuner->notes;
}

static bool conclude(Tuner *tuner, const TrimResult *trimmed, Tuning *tuning, Error *error)
{
    size_t chosen;
    tuner->budget.deadline = verdict_deadline(tuner);
    if (!verdict_reach(tuner, trimmed, tuning, &chosen, error))
        return false;
    const Candidate *candidate = &tuner->history.candidates.items[chosen];
    const char *flags = pgo_flags(tuner->arena, tuner, &candidate->selection, NULL);
    tuning->flags = arena_format(tuner->arena, "%s%s", flags, tuner->kept_flags);
    tuning->kept_flags = tuner->kept_flags + (*tuner->kept_flags == ' ');
    if (pgo_is_used(&tuner->space, &candidate->selection))
        tuning->steps = pgo_steps(tuner->arena, tuner, &candidate->selection);
    else if (strstr(flags, "-flto"))
        LIST_PUSH(tuner->arena, &tuning->steps, tuner_build_command(tuner->arena, tuner, flags));
    caveats_add(tuner, candidate->flags, tuning);
    return build_chosen(tuner, chosen, flags, tuning, error) &&
           journal_add_result(&tuner->journal, candidate->flags, error);
}

bool tune_run(Arena *arena, const TuneRequest *request, Tuning *tuning, Error *error)
{
    double start = clock_seconds();
    Tuner tuner = {arena,
                   request,
                   {.file = -1, .lock = -1},
                   .history = {arena},
                   .budget = {start, start, .credited = start},
                   .extra_flags =
                       request->dataset ? " -g1" : "", /* the advisor matches loops by line */
                   .kept_flags = "",
                   .random = {(uint64_t)request->seed}};
    Effects *effects = ARENA_NEW(arena, Effects, 1);
    DatasetExport export = {0};
    TrimResult trimmed;
    *tuning = (Tuning){0};
    bool ok = request_check_build(arena, request, error) && host_check_x86_64("tuning", error) &&
              open_tuner(&tuner, error) && tuner_start(&tuner, error) && plan(&tuner, error) &&
              fetch_best(&tuner, error) &&
              (!request->dataset || dataset_export_gather(&tuner, &export, error)) &&
              search_run(&tuner, effects, error) && trim_best(&tuner, effects, &trimmed, error) &&
              conclude(&tuner, &trimmed, tuning, error) &&
              (!request->dataset || dataset_export_save(&tuner, &export, error));
    progress_clear();
    process_set_signal_message("");
    if (ok) {
        tuner_prune(&tuner);
        sum_up(&tuner, tuning);
    }
    runner_close(&tuner.runner);
    journal_close(&tuner.journal);
    workspace_close(&tuner.workspace);
    return ok;
}
