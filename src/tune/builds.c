#include "tune/builds.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/progress.h"
#include "timing/shell.h"
#include "toolchain/command_line.h"
#include "tune/pgo.h"
#include "tune/space/set_parts.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double stuck_factor = 10, stuck_seconds = 30; /* a build's limit, from the slowest */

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
    tuner->tree_set = NULL;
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
    tuner->tree_set = *failure ? NULL : arena_string(tuner->arena, set);
    const char *other = set_parts(arena, set).compiler;
    if (other && !*failure)
        *failure = check_compiler(arena, tuner, tuned_compilers_find(&tuner->compilers, other));
    return true;
}

bool builds_tree_holds(const Tuner *tuner, size_t candidate)
{
    Arena scratch = {0};
    const Selection *selection = &tuner->history.candidates.items[candidate].selection;
    bool holds = tuner->tree_set && history_binary(&tuner->history, candidate)->is_stored &&
                 strcmp(tuner->tree_set, pgo_flags(&scratch, tuner, selection, NULL)) == 0;
    arena_free(&scratch);
    return holds;
}

/* ---- By the rebuilder ---- */

static Rebuild rebuild_of(Arena *arena, Tuner *tuner, const char *set)
{
    SetParts parts = set_parts(arena, set);
    return (Rebuild){parts.compiler, parts.flags, parts.is_partial && tuner->is_partial,
                     tuned_compilers_find(&tuner->compilers, parts.compiler)->is_clang};
}

/* A failed build may have deleted generated files. */
static bool can_rebuild(Tuner *tuner, const Rebuild *rebuild)
{
    const TunedCompiler *compiler = tuned_compilers_find(&tuner->compilers, rebuild->compiler);
    return tuner->rebuilder && tuner->tree_set && compiler->is_reached &&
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
static bool finish(Tuner *tuner, const Selection *selection, const char *failure, double cost,
                   size_t *candidate, Error *error)
{
    if (!source_edits_check(&tuner->sources, &tuner->workspace.builds, error))
        return false;
    if (failure && clock_seconds() >= tuner->budget.deadline)
        return true;
    bool ok = builds_record(tuner, selection, failure, candidate, error);
    tuner->history.candidates.items[*candidate].build_cost = cost;
    return ok;
}

static bool finish_rebuild(Arena *arena, Tuner *tuner, const Selection *selection,
                           const Rebuild *rebuilds, size_t index, size_t *candidate, Error *error)
{
    const Rebuild *own = &rebuilds[index];
    return (own->failure || install_rebuild(arena, tuner, tuner->rebuilder, index, error)) &&
           finish(tuner, selection, own->failure, own->cost, candidate, error);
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
            continue;
        }
        double start = clock_seconds();
        if ((!failure && !builds_make(arena, tuner, set, &failure, error)) ||
            !finish(tuner, &selections[i], failure,
                    (clock_seconds() - start) / tuner->budget.baseline_build, &candidates[i],
                    error))
            return false;
    }
    if (waiting > 0 && !run_rebuilds(arena, tuner, tuner->rebuilder, rebuilds, waiting, error))
        return false;
    for (size_t i = 0; i < waiting; i++)
        if (!finish_rebuild(arena, tuner, &selections[places[i]], rebuilds, i,
                            &candidates[places[i]], error))
            return false;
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

/* ---- Setting up the rebuilder ---- */

static bool go_without(Tuner *tuner, const char *reason)
{
    if (clock_seconds() < tuner->budget.deadline)
        TUNER_NOTE(tuner, "Each set took a whole build, since %s.", reason);
    return true;
}

static bool has_room_for(Tuner *tuner, const Rebuilder *rebuilder, const Selection *first)
{
    const TuneRequest *request = tuner->request;
    return first && request->threads > 1 &&
           rebuilder_files(rebuilder, false).count < 2 * (size_t)request->threads &&
           (!request->builds || tuner->budget.builds + 2 < request->builds) &&
           find_at_hand(tuner->arena, tuner, first) == NONE;
}

bool builds_learn(Tuner *tuner, const char *level, uint64_t baseline, const Selection *first,
                  Error *error)
{
    Arena *arena = tuner->arena;
    if (!tuner->workspace.watches || !tuner->tree_set)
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
    Rebuild rebuilds[2] = {rebuild_of(arena, tuner, BASELINE_SET)};
    size_t count = 1, candidate = NONE;
    if (has_room_for(tuner, rebuilder, first))
        rebuilds[count++] = rebuild_of(arena, tuner, selection_flags(arena, &tuner->space, first));
    Identity identity;
    double start = clock_seconds();
    progress_status("repeating the compiler's calls");
    if (!folder_remove(rebuilder->folder, error) ||
        !run_rebuilds(arena, tuner, rebuilder, rebuilds, count, error) ||
        (!rebuilds[0].failure && !install_rebuild(arena, tuner, rebuilder, 0, error)))
        return false;
    if (rebuilds[0].failure || !artifacts_identify(arena, &tuner->artifacts, &identity, &reason) ||
        identity.digest != baseline)
        return go_without(tuner, "the compiler's calls alone do not give the same program");
    double seconds = clock_seconds() - start;
    tuner->rebuilder = rebuilder;
    tuner->budget.recent_build = seconds / (double)count;
    tuner->budget.whole_rebuild = seconds / fmax(rebuilds[1].cost, 1);
    tuner->budget.builds += (int)count - 1;
    return count == 1 || finish_rebuild(arena, tuner, first, rebuilds, 1, &candidate, error);
}
