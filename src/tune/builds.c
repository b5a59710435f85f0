#include "tune/builds.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/progress.h"
#include "timing/shell.h"
#include "toolchain/command_line.h"
#include "tune/pgo.h"
#include "tune/rebuild/hot_files.h"
#include "tune/space/set_parts.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double stuck_factor = 10, stuck_seconds = 30; /* a build's limit, from the slowest */
/* A search in the hot files alone must save this much, since its winner needs one more build. */
static const double largest_hot_part = 0.7, least_saved_seconds = 0.1;

/* One date for all builds, or __TIME__ would make each differ. */
static const char *date_setting(Arena *arena, const Tuner *tuner)
{
    return getenv("SOURCE_DATE_EPOCH")
               ? NULL
               : arena_format(arena, "SOURCE_DATE_EPOCH=%lld", tuner->journal.head.epoch);
}

static double build_deadline(const Tuner *tuner)
{
    double stuck = clock_seconds() + stuck_factor * tuner->budget.slowest_build + stuck_seconds;
    return fmin(tuner->budget.deadline,
                tuner->history.candidates.count >= LEVEL_COUNT ? stuck : INFINITY);
}

/* ---- By the user's command ---- */

const char *builds_command(Arena *arena, const Tuner *tuner, const char *set)
{
    SetParts parts = set_parts(arena, set);
    return request_build_command(arena, tuner->request, parts.compiler,
                                 arena_format(arena, "%s%s", parts.flags, tuner->kept_flags));
}

bool builds_run_script(Arena *arena, Tuner *tuner, const char *script, const char **failure,
                       Error *error)
{
    Budget *budget = &tuner->budget;
    const char *log = arena_format(arena, "%s/build.log", tuner->journal.folder);
    double start = clock_seconds();
    Command command = shell_command(arena, script, log, log, build_deadline(tuner) - start);
    command.environment = (const char *[]){date_setting(arena, tuner), NULL};
    ProcessResult outcome;
    if (!workspace_run(arena, &tuner->workspace, &tuner->workspace.builds, &command, &outcome,
                       error))
        return false;
    double seconds = clock_seconds() - start;
    budget_count_builds(budget, 1, seconds);
    budget->slowest_build = fmax(budget->slowest_build, outcome.timed_out ? 0 : seconds);
    tuner->tree_is_whole = outcome.status == 0;
    *failure = outcome.status == 0
                   ? NULL
                   : arena_format(arena, "the build %s", shell_failure(arena, &command, outcome));
    return true;
}

/* A build may pay no heed to $CC. */
static const char *check_compiler(Arena *arena, Tuner *tuner, TunedCompiler *compiler)
{
    Identity identity;
    if (!artifacts_identify(arena, &tuner->artifacts, &identity, &(Error){0}))
        return NULL;
    compiler->is_reached = tuned_compiler_made(compiler, identity.comments);
    compiler->is_ignored = !compiler->is_reached;
    return compiler->is_reached ? NULL : "the build keeps its own compiler";
}

bool builds_make(Arena *arena, Tuner *tuner, const char *set, const char **failure, Error *error)
{
    artifacts_remove(&tuner->artifacts);
    tuner->budget.builds++;
    if (!builds_run_script(arena, tuner, builds_command(arena, tuner, set), failure, error))
        return false;
    const char *other = set_parts(arena, set).compiler;
    if (other && !*failure)
        *failure = check_compiler(arena, tuner, tuned_compilers_find(&tuner->compilers, other));
    return true;
}

/* ---- By the rebuilder ---- */

static Rebuild rebuild_of(Arena *arena, const Tuner *tuner, const char *set)
{
    SetParts parts = set_parts(arena, set);
    return (Rebuild){parts.compiler, parts.flags, parts.is_partial && tuner->is_partial};
}

/* A failed build may have deleted generated files. */
static bool can_rebuild(Tuner *tuner, const Rebuild *rebuild)
{
    const TunedCompiler *compiler = tuned_compilers_find(&tuner->compilers, rebuild->compiler);
    return tuner->rebuilder && tuner->tree_is_whole && compiler->is_reached &&
           (compiler->is_clang || !strstr(rebuild->flags, "-fprofile-") ||
            rebuilder_names_profiles(tuner->rebuilder));
}

static bool run_rebuilds(Arena *arena, Tuner *tuner, Rebuilder *rebuilder, Rebuild *rebuilds,
                         size_t count, Error *error)
{
    double start = clock_seconds();
    bool ok = rebuilder_run(arena, rebuilder, rebuilds, count, build_deadline(tuner), error);
    budget_count_builds(&tuner->budget, (int)count, clock_seconds() - start);
    return ok;
}

static bool install_rebuild(Arena *arena, const Tuner *tuner, const Rebuilder *rebuilder,
                            size_t index, Error *error)
{
    const StringList *paths = &tuner->artifacts.paths;
    for (size_t i = 0; i < paths->count; i++)
        if (!file_copy(rebuilder_output(arena, rebuilder, index, i), paths->items[i], error))
            return false;
    return true;
}

bool builds_make_quickly(Arena *arena, Tuner *tuner, const char *set, const char **failure,
                         Error *error)
{
    Rebuild rebuild = rebuild_of(arena, tuner, set);
    if (!can_rebuild(tuner, &rebuild))
        return builds_make(arena, tuner, set, failure, error);
    tuner->budget.builds++;
    if (!run_rebuilds(arena, tuner, tuner->rebuilder, &rebuild, 1, error))
        return false;
    *failure = rebuild.failure;
    return *failure || install_rebuild(arena, tuner, tuner->rebuilder, 0, error);
}

static bool narrow_to_hot_files(Tuner *tuner, Error *error)
{
    Rebuilder *rebuilder = tuner->rebuilder;
    if (rebuilder_files(rebuilder, false).count < 2 || tuner->request->simulated_cpu)
        return true;
    progress_status("finding the hot files");
    if (!hot_files_find(rebuilder, &tuner->runner, tuner->budget.deadline, error))
        return false;
    double hot = rebuilder_files(rebuilder, true).seconds,
           all = rebuilder_files(rebuilder, false).seconds;
    tuner->is_partial = hot <= largest_hot_part * all && all - hot >= least_saved_seconds;
    if (tuner->is_partial)
        tuner->budget.recent_build = tuner->budget.whole_rebuild * hot / all;
    return true;
}

static bool go_without(Tuner *tuner, const char *reason)
{
    TUNER_NOTE(tuner, "Each set took a whole build, since %s.", reason);
    return true;
}

bool builds_learn(Tuner *tuner, const char *level, uint64_t baseline, Error *error)
{
    Arena *arena = tuner->arena;
    if (!tuner->workspace.watches || !tuner->tree_is_whole)
        return true;
    StartedPrograms programs = watcher_programs(arena, &tuner->workspace.builds);
    BuildPlan plan;
    Error reason;
    if (!build_plan_read(arena, &programs, &tuner->artifacts.paths, level, &plan, &reason))
        return go_without(tuner, reason.message);
    Rebuilder *rebuilder = ARENA_NEW(arena, Rebuilder, 1);
    *rebuilder =
        rebuilder_create(arena, plan, arena_format(arena, "%s/objects", tuner->runner.folder),
                         date_setting(arena, tuner), tuner->request->threads);
    Rebuild first = {.flags = BASELINE_SET};
    Identity identity;
    double start = clock_seconds();
    progress_status("repeating the compiler's calls");
    if (!folder_remove(rebuilder->folder, error) ||
        !run_rebuilds(arena, tuner, rebuilder, &first, 1, error) ||
        (!first.failure && !install_rebuild(arena, tuner, rebuilder, 0, error)))
        return false;
    if (first.failure || !artifacts_identify(arena, &tuner->artifacts, &identity, &reason) ||
        identity.digest != baseline)
        return go_without(tuner, "the compiler's calls alone do not give the same program");
    tuner->rebuilder = rebuilder;
    tuner->budget.recent_build = tuner->budget.whole_rebuild = clock_seconds() - start;
    return narrow_to_hot_files(tuner, error);
}

/* ---- Candidates ---- */

/* The same code in another environment counts as another binary. */
static const char *binary_hash(Arena *arena, uint64_t digest, const char *set)
{
    StringList environment = set_parts(arena, set).environment;
    const char *text = command_line_join(arena, &environment);
    return *text ? arena_format(arena, "%016" PRIx64 "-%016" PRIx64, digest,
                                hash_bytes(HASH_START, text, strlen(text)))
                 : arena_format(arena, "%016" PRIx64, digest);
}

bool builds_record(Tuner *tuner, const Selection *selection, const char *failure, size_t *candidate,
                   Error *error)
{
    Arena scratch = {0};
    Identity identity;
    Error missing;
    const char *flags = selection_flags(&scratch, &tuner->space, selection), *hash = "";
    if (!failure && artifacts_identify(&scratch, &tuner->artifacts, &identity, &missing))
        hash = binary_hash(&scratch, identity.digest, flags);
    else
        tuner_note_failure(tuner, flags, failure = failure ? failure : missing.message);
    *candidate = history_add_build(&tuner->history, flags, selection, hash);
    TunedBinary *binary = history_binary(&tuner->history, *candidate);
    bool ok = journal_add_build(&tuner->journal, tuner_spent(tuner), flags, hash, failure, error);
    if (ok && binary->state == TIMING_TIMED && !binary->is_stored)
        ok = binary->is_stored = artifacts_store(&tuner->artifacts, hash, error);
    arena_free(&scratch);
    return ok;
}

/* A build that the deadline ended has not failed. */
static bool finish(Tuner *tuner, const Selection *selection, const char *failure, size_t *candidate,
                   Error *error)
{
    return source_edits_check(&tuner->sources, &tuner->workspace.builds, error) &&
           ((failure && clock_seconds() >= tuner->budget.deadline) ||
            builds_record(tuner, selection, failure, candidate, error));
}

static size_t find_at_hand(Arena *arena, const Tuner *tuner, const Selection *selection)
{
    size_t candidate =
        history_find_candidate(&tuner->history, selection_flags(arena, &tuner->space, selection));
    const TunedBinary *known =
        candidate == NONE ? NULL : history_binary(&tuner->history, candidate);
    return known && (known->is_stored || known->state != TIMING_TIMED) ? candidate : NONE;
}

static bool provide(Arena *arena, Tuner *tuner, const Selection *selections, size_t count,
                    size_t *candidates, Error *error)
{
    Rebuild rebuilds[LARGEST_BATCH];
    size_t places[LARGEST_BATCH], waiting = 0;
    for (size_t i = 0; i < count; i++) {
        const char *failure = NULL;
        if ((candidates[i] = find_at_hand(arena, tuner, &selections[i])) != NONE)
            continue;
        if (!pgo_provide_profile(arena, tuner, &selections[i], &failure, error))
            return false;
        if (tuner->request->builds && tuner->budget.builds >= tuner->request->builds - 1)
            continue;
        const char *set = arena_format(arena, "%s%s", pgo_flags(arena, tuner, &selections[i], NULL),
                                       tuner->extra_flags);
        rebuilds[waiting] = rebuild_of(arena, tuner, set);
        if (!failure && can_rebuild(tuner, &rebuilds[waiting])) {
            tuner->budget.builds++;
            places[waiting++] = i;
        } else if ((!failure && !builds_make(arena, tuner, set, &failure, error)) ||
                   !finish(tuner, &selections[i], failure, &candidates[i], error)) {
            return false;
        }
    }
    if (waiting > 0 && !run_rebuilds(arena, tuner, tuner->rebuilder, rebuilds, waiting, error))
        return false;
    for (size_t i = 0; i < waiting; i++) {
        size_t *candidate = &candidates[places[i]];
        if ((!rebuilds[i].failure && !install_rebuild(arena, tuner, tuner->rebuilder, i, error)) ||
            !finish(tuner, &selections[places[i]], rebuilds[i].failure, candidate, error))
            return false;
        if (*candidate != NONE)
            tuner->history.candidates.items[*candidate].build_cost = rebuilds[i].cost;
    }
    return true;
}

bool builds_provide(Tuner *tuner, const Selection *selections, size_t count, size_t *candidates,
                    Error *error)
{
    assert(count <= LARGEST_BATCH);
    Arena scratch = {0};
    bool ok = provide(&scratch, tuner, selections, count, candidates, error);
    arena_free(&scratch);
    return ok;
}
