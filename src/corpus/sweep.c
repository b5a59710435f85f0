/* Building uses every core and timing needs them all idle, so the two take turns. */
#include "corpus/sweep.h"

#include "base/clock.h"
#include "base/files/file.h"
#include "base/progress.h"
#include "base/text.h"
#include "corpus/provenance.h"
#include "corpus/sweep_time.h"

#include <math.h>
#include <string.h>

typedef struct {
    CorpusJob job;
    const SweepSettings *settings;
    DataOwner *owner;
    const char *path, *key;
    Timings timings;
    SweepResult *result;
} Sweeper;

/* Times are costly to take, so a file that cannot be extended is replaced only under --force. */
static bool load_timings(Sweeper *sweeper, Error *error)
{
    CorpusJob *job = &sweeper->job;
    StringList sets = space_sets(job->arena, sweeper->settings->space, job->recipe->suite != NULL);
    if (file_exists(sweeper->path)) {
        if (timings_read(job->arena, sweeper->path, &sweeper->timings, error) &&
            (timings_have_sets(&sweeper->timings, &sets) ||
             error_at(error, sweeper->path, 1, "holds times for other sets of flags")))
            return true;
        if (!job->settings->force)
            return error_hint(error, "move it away, or replace it with --force");
    }
    sweeper->timings = (Timings){sets};
    return true;
}

/* Other shards add to a suite's file too, so it is read again under the lock. */
static bool save_sweep(Sweeper *sweeper, const Sweep *sweep, Error *error)
{
    Sweeper latest = *sweeper;
    Arena scratch = {0};
    latest.job.arena = &scratch;
    int lock = data_owner_enter(sweeper->owner, error);
    bool ok = lock >= 0 && load_timings(&latest, error);
    if (ok) {
        timings_put(&scratch, &latest.timings, sweep);
        ok = timings_write(sweeper->path, &latest.timings, error);
    }
    data_owner_leave(sweeper->owner, lock, ok);
    arena_free(&scratch);
    if (ok)
        timings_put(sweeper->job.arena, &sweeper->timings, sweep);
    return ok;
}

static bool is_current(const Sweeper *sweeper, const char *program)
{
    const Sweep *old = timings_find(&sweeper->timings, program);
    return old && strcmp(old->recipe_hash, sweeper->key) == 0;
}

static bool sweep_program(Sweeper *sweeper, const char *program, Error *error)
{
    CorpusJob *job = &sweeper->job;
    const StringList *sets = &sweeper->timings.sets;
    bool builds_only = job->settings->until == STAGE_BUILD;
    if (!builds_only && !job->settings->force && is_current(sweeper, program))
        return true;
    SweepBuild *built = ARENA_NEW(job->arena, SweepBuild, sets->count);
    if (!(builds_only || data_owner_check(sweeper->owner, error)) ||
        !sweep_build(job, program, sweeper->settings->space, sets, built, error))
        return false;
    if (builds_only) {
        *error = built->error;
        return built->path != NULL;
    }
    const Provenance *ours = &sweeper->owner->ours;
    Sweep sweep = {program, sweeper->key, ours->cpu, ours->compiler, .cpu_model = ours->model};
    if (sweeper->settings->space == SPACE_ADVISOR && *sweep_clang()->name)
        sweep.clang = sweep_clang()->name;
    job->steps++;
    return sweep_time(job, sweeper->settings, sets, built, &sweep, error) &&
           save_sweep(sweeper, &sweep, error);
}

static void sum_up(const Timings *timings, SweepResult *result)
{
    result->programs = timings->sweeps.count;
    for (size_t i = 0; i < timings->sweeps.count; i++) {
        const Sweep *sweep = &timings->sweeps.items[i];
        result->binaries += sweep->binaries.count - 1;
        for (size_t binary = 0; binary < sweep->binaries.count; binary++)
            result->rejected += sweep->binaries.items[binary].state != TIMING_TIMED;
        result->control_error +=
            fabs(log(sweep_speedup(sweep, BINARY_CONTROL, RUNS_ALL))) / (double)result->programs;
    }
}

static void report_failure(SweepResult *result, const char *name, const Error *error)
{
    result->failed = true;
    result->error = *error;
    progress_note("%s: %s", name, error_line(error).text);
}

/* Lists the programs that the settings choose and that are assigned to `shard`. */
static bool list_programs(Sweeper *sweeper, Shard shard, StringList *chosen, Error *error)
{
    CorpusJob *job = &sweeper->job;
    const char *patterns = sweeper->settings->kernels;
    StringList all;
    if (!sweep_programs(job, &all, error))
        return false;
    size_t place = 0;
    for (size_t i = 0; i < all.count; i++) {
        bool is_kernel = job->recipe->suite != NULL;
        if (is_kernel && patterns && !text_matches(all.items[i], patterns))
            continue;
        if (!is_kernel || shard.count == 0 || shard_of_kernel(shard.count, place++) == shard.index)
            LIST_PUSH(job->arena, chosen, all.items[i]);
    }
    return true;
}

static bool open_timings(Sweeper *sweeper, Error *error)
{
    CorpusJob *job = &sweeper->job;
    sweeper->key = sweep_key(job);
    sweeper->path = timings_path(job->arena, job->settings->folders.data,
                                 space_name(sweeper->settings->space), job->recipe->name);
    return load_timings(sweeper, error);
}

static bool sweep_recipe(Sweeper *sweeper, Error *error)
{
    StringList programs = {0};
    if (!open_timings(sweeper, error) ||
        !list_programs(sweeper, sweeper->job.settings->shard, &programs, error))
        return false;
    for (size_t i = 0; i < programs.count; i++)
        if (!sweep_program(sweeper, programs.items[i], error))
            report_failure(sweeper->result, programs.items[i], error);
    sum_up(&sweeper->timings, sweeper->result);
    return true;
}

/* Kernels run in their suite's folder, so each shard has its own. */
static const char *folder_name(Arena *arena, const Recipe *recipe, Shard shard)
{
    return recipe->suite && shard.count > 0
               ? arena_format(arena, "%s@%d-of-%d", recipe->name, shard.index, shard.count)
               : recipe->name;
}

static void sweep_one(const JobContext *context, Sweeper sweeper)
{
    SweepResult *result = sweeper.result;
    const Recipe *recipe = result->recipe;
    Arena arena = {0};
    Error problem;
    double start = clock_seconds();
    const char *name = folder_name(&arena, recipe, context->settings->shard);
    if (!job_open_in(&arena, context, recipe, name, &sweeper.job, &problem) ||
        (context->settings->until != STAGE_FETCH && !sweep_recipe(&sweeper, &problem)))
        report_failure(result, recipe->name, &problem);
    result->steps = sweeper.job.steps;
    if (result->steps > 0 && !result->failed)
        progress_note("%s: done in %.0f s", recipe->name, clock_seconds() - start);
    job_close(&sweeper.job);
    arena_free(&arena);
}

static bool has_work(const RecipeList *recipes, const CollectSettings *collect,
                     const SweepSettings *settings)
{
    Arena arena = {0};
    UpToDateList up_to_date = {0};
    Error ignored;
    bool found = collect->force;
    for (size_t i = 0; !found && i < recipes->count; i++)
        found = !sweep_list_current(&arena, &recipes->items[i], collect, settings, &up_to_date,
                                    &ignored);
    for (size_t i = 0; i < up_to_date.count; i++)
        found |= !up_to_date.items[i];
    arena_free(&arena);
    return found;
}

/* Another machine's times may stay, as long as there are none to add. */
static bool check_folder(DataOwner *owner, const RecipeList *recipes,
                         const CollectSettings *collect, const SweepSettings *settings,
                         Error *error)
{
    if (!folder_create(owner->folder, error))
        return false;
    if (data_owner_check(owner, error))
        return true;
    if (has_work(recipes, collect, settings))
        return false;
    progress_note("%s has times from another CPU or compiler, and none are missing", owner->folder);
    return true;
}

bool sweep_run(const RecipeList *recipes, const CollectSettings *collect,
               const SweepSettings *settings, SweepResult *results, Error *error)
{
    Arena arena = {0};
    JobContext context = {0};
    bool ok = job_context_open(&arena, collect, &context, error);
    bool replaces_whole = collect->force && !settings->kernels && collect->shard.count == 0;
    DataOwner owner = {timings_folder(&arena, collect->folders.data, space_name(settings->space)),
                       provenance_of_host(&arena, context.compiler),
                       replaces_whole ? recipes : NULL};
    ok = ok &&
         (collect->until != STAGE_LABEL || check_folder(&owner, recipes, collect, settings, error));
    for (size_t i = 0; ok && i < recipes->count; i++) {
        results[i] = (SweepResult){&recipes->items[i]};
        sweep_one(&context, (Sweeper){.settings = settings, &owner, .result = &results[i]});
    }
    progress_clear();
    arena_free(&arena);
    return ok;
}

/* A running shard holds the lock of an application, but never that of a suite's main folder. */
bool sweep_list_current(Arena *arena, const Recipe *recipe, const CollectSettings *collect,
                        const SweepSettings *settings, UpToDateList *up_to_date, Error *error)
{
    Sweeper sweeper = {job_for_keys(arena, recipe), settings};
    sweeper.job.settings = collect;
    JobContext context;
    StringList programs = {0};
    bool ok = (!recipe->suite || (job_context_open(arena, collect, &context, error) &&
                                  job_open(arena, &context, recipe, &sweeper.job, error))) &&
              open_timings(&sweeper, error) &&
              list_programs(&sweeper, (Shard){0}, &programs, error);
    for (size_t i = 0; ok && i < programs.count; i++)
        LIST_PUSH(arena, up_to_date, is_current(&sweeper, programs.items[i]));
    job_close(&sweeper.job);
    progress_clear();
    return ok;
}
