#include "tune/tune.h"

#include "base/clock.h"
#include "base/files/file.h"
#include "base/process.h"
#include "base/progress.h"
#include "pipeline/host_cpu.h"
#include "tune/builds.h"
#include "tune/caveats.h"
#include "tune/dataset_export.h"
#include "tune/first_build.h"
#include "tune/pgo.h"
#include "tune/search/confirm.h"
#include "tune/search/race.h"
#include "tune/search/schedule.h"
#include "tune/search/search.h"
#include "tune/search/simulated.h"
#include "tune/search/verdict.h"
#include "tune/space/set_parts.h"
#include "tune/start.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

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

/* The best binary of an earlier session may have lost its copy, or may fail this session's
 * checks. */
static bool fetch_best(Tuner *tuner, Error *error)
{
    const History *history = &tuner->history;
    schedule_search(tuner);
    for (size_t best = NONE, candidate; best != history_best(history);) {
        best = history_best(history);
        Selection selection = history->candidates.items[best].selection;
        if (!builds_provide(tuner, &selection, 1, &candidate, error) ||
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

/* A leader that is slow to build may leave no time for its own proof. */
static void pass_over_unaffordable(Tuner *tuner)
{
    History *history = &tuner->history;
    for (size_t best; !schedule_affords(tuner, best = history_best(history));) {
        if (best == tuner->levels[LEVEL_O2] || best == tuner->levels[LEVEL_O3])
            break;
        history->candidates.items[best].is_excluded = true;
        TUNER_NOTE(tuner,
                   "There was no time to prove and build %s, which led. The same command "
                   "goes on from here.",
                   tuner_whole_set(tuner->arena, tuner, best));
    }
}

/* A winner among the hot files is built whole. If that fails or is wrong, the verdict leaves it
 * out. */
static bool widen_winner(Tuner *tuner, TrimResult *trimmed, Error *error)
{
    Candidate winner = tuner->history.candidates.items[trimmed->winner];
    schedule_verdict(tuner, trimmed->winner);
    if (!winner.selection.has[tuner_partial_choice(tuner)])
        return true;
    progress_status("building all files with the best flags");
    winner.selection.has[tuner_partial_choice(tuner)] = false;
    tuner->budget.deadline -= verdict_least_seconds(tuner);
    if (!builds_provide(tuner, &winner.selection, 1, &trimmed->winner, error))
        return false;
    if (trimmed->winner == NONE) {
        TUNER_NOTE(tuner, "There was no time to build all files with the best flags. The same "
                          "command goes on from here.");
        *trimmed = (TrimResult){tuner->levels[LEVEL_O2]};
    }
    tuner->history.candidates.items[trimmed->winner].build_cost = winner.build_cost;
    schedule_verdict(tuner, trimmed->winner);
    return race_rounds(tuner, &trimmed->winner, 1, 1, error);
}

/* The user's command may do more than the rebuilder, or may not be repeatable. */
static bool check_other_program(Tuner *tuner, const char *flags, Error *error)
{
    StringList settings = set_parts(tuner->arena, flags).environment;
    RunTimes timing;
    runner_set_environment(&tuner->runner, &settings);
    if (!runner_pass(tuner->arena, &tuner->runner, PASS_CHECKED, tuner->budget.deadline, &timing,
                     error))
        return false;
    TUNER_NOTE(tuner, "The last build gave another program than was timed with the same flags%s.",
               timing.is_cut ? ", and there was no time to check it" : "");
    return !timing.reason || timing.is_cut ||
           error_set(error, "the last build, with %s, is not the program that was timed: %s", flags,
                     timing.reason);
}

/* Otherwise the objects of some other set would be left for the next `make` to link. */
static bool build_chosen(Tuner *tuner, size_t chosen, const char *set, Tuning *tuning, Error *error)
{
    const char *failure = NULL, *hash = history_binary(&tuner->history, chosen)->hash;
    Identity identity;
    Error missing;
    progress_status("building with the chosen flags");
    tuner->budget.deadline = tuner->budget.start + tuner->request->seconds;
    if (builds_tree_holds(tuner, chosen)
            ? !tuner_install(tuner, tuner->history.candidates.items[chosen].binary, error)
            : !builds_make(tuner->arena, tuner, set, &failure, error))
        return false;
    if (failure || !artifacts_identify(tuner->arena, &tuner->artifacts, &identity, &missing)) {
        tuning_warn(tuner->arena, tuning, TUNING_NOT_BUILT,
                    "In the last build, with these flags, %s. Rebuild to use them.",
                    failure ? failure : missing.message);
        return true;
    }
    if (strtoull(hash, NULL, 16) != identity.digest && !*tuner->extra_flags &&
        !check_other_program(tuner, set, error))
        return false;
    first_build_remember(tuner, set_parts(tuner->arena, set).flags);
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
    tuning->clock = tuning->simulated.count > 0 ? "simulated" : clock_key(tuner->runner.clock);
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

static void describe_chosen(Tuner *tuner, const Selection *selection, const char *set,
                            Tuning *tuning)
{
    Arena *arena = tuner->arena;
    SetParts parts = set_parts(arena, set);
    tuning->flags = arena_format(arena, "%s%s", parts.flags, tuner->kept_flags);
    tuning->kept_flags = tuner->kept_flags + (*tuner->kept_flags == ' ');
    tuning->cc = parts.compiler;
    tuning->environment = parts.environment;
    tuning->compiler = tuned_compilers_find(&tuner->compilers, parts.compiler)->name;
    if (pgo_is_used(&tuner->space, selection))
        tuning->steps = pgo_steps(arena, tuner, selection);
    else if (strstr(set, "-flto") || strstr(set, "-Wl,") || parts.compiler)
        LIST_PUSH(arena, &tuning->steps, builds_command(arena, tuner, set));
}

static bool choose_by_timing(Tuner *tuner, DatasetExport *export, Tuning *tuning, size_t *chosen,
                             Error *error)
{
    Effects *effects = ARENA_NEW(tuner->arena, Effects, 1);
    TrimResult trimmed;
    size_t level;
    if (!schedule_check(tuner, error) || !fetch_best(tuner, error) ||
        (tuner->request->dataset && !dataset_export_gather(tuner, export, error)) ||
        !search_run(tuner, effects, error))
        return false;
    pass_over_unaffordable(tuner);
    if (!trim_best(tuner, effects, &trimmed, error) || !widen_winner(tuner, &trimmed, error) ||
        !verdict_reach(tuner, &trimmed, tuning, chosen, &level, error))
        return false;
    tuning->cpu = arena_string(tuner->arena, host_detect().name);
    schedule_confirmation(tuner, *chosen);
    return confirm_winner(tuner, level, chosen, tuning, error);
}

static bool conclude(Tuner *tuner, size_t chosen, Tuning *tuning, Error *error)
{
    const Candidate *candidate = &tuner->history.candidates.items[chosen];
    const char *set = pgo_flags(tuner->arena, tuner, &candidate->selection, NULL);
    describe_chosen(tuner, &candidate->selection, set, tuning);
    caveats_add(tuner, candidate->flags, tuning);
    return build_chosen(tuner, chosen, set, tuning, error) &&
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
    DatasetExport export = {0};
    size_t chosen;
    *tuning = (Tuning){0};
    bool ok =
        request_check_build(arena, request, error) && host_check_x86_64("tuning", error) &&
        open_tuner(&tuner, error) && tuner_start(&tuner, error) &&
        (request->simulated_cpu ? simulated_choose(&tuner, tuning, &chosen, error)
                                : choose_by_timing(&tuner, &export, tuning, &chosen, error)) &&
        conclude(&tuner, chosen, tuning, error) &&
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
