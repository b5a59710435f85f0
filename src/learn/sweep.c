/* Building uses every core and timing needs them all idle, so the two take turns. */
#include "learn/sweep.h"

#include "base/file.h"
#include "base/progress.h"
#include "base/text.h"
#include "learn/sweep_time.h"
#include "measure/host.h"

#include <math.h>
#include <string.h>

typedef struct {
    Job job;
    const SweepSettings *settings;
    const char *path, *key;
    Timings timings;
    Swept *result;
} Sweeper;

static bool same_sets(const StringList *a, const StringList *b)
{
    size_t i = 0;
    while (i < a->count && i < b->count && strcmp(a->items[i], b->items[i]) == 0)
        i++;
    return i == a->count && i == b->count;
}

/* Times are dear, so a file that cannot be carried on is replaced only under --force. */
static bool load_timings(Sweeper *sweeper, Error *error)
{
    Job *job = &sweeper->job;
    StringList sets = space_sets(job->arena, sweeper->settings->space, job->recipe->suite != NULL);
    if (file_exists(sweeper->path)) {
        if (timings_read(job->arena, sweeper->path, &sweeper->timings, error) &&
            (same_sets(&sets, &sweeper->timings.sets) ||
             error_at(error, sweeper->path, 1, "holds times for other sets of flags")))
            return true;
        if (!job->settings->force)
            return error_hint(error, "move it away, or replace it with --force");
    }
    sweeper->timings = (Timings){sets};
    return true;
}

static Sweep *find_sweep(const Timings *timings, const char *program)
{
    for (size_t i = 0; i < timings->sweeps.count; i++)
        if (strcmp(timings->sweeps.items[i].program, program) == 0)
            return &timings->sweeps.items[i];
    return NULL;
}

static bool sweep_program(Sweeper *sweeper, const char *program, Error *error)
{
    Job *job = &sweeper->job;
    Timings *timings = &sweeper->timings;
    Sweep *old = find_sweep(timings, program);
    bool builds_only = job->settings->until == STAGE_BUILD;
    if (old && !builds_only && !job->settings->force && strcmp(old->recipe_hash, sweeper->key) == 0)
        return true;
    Built *built = ARENA_NEW(job->arena, Built, timings->sets.count);
    if (!sweep_build(job, program, sweeper->settings->space, &timings->sets, built, error))
        return false;
    if (builds_only) {
        *error = built->error;
        return built->path != NULL;
    }
    Sweep sweep = {program, sweeper->key, arena_string(job->arena, host_detect().name),
                   job->compiler};
    job->steps++;
    if (!sweep_time(job, sweeper->settings, &timings->sets, built, &sweep, error))
        return false;
    if (old)
        *old = sweep;
    else
        LIST_PUSH(job->arena, &timings->sweeps, sweep);
    return timings_write(sweeper->path, timings, error);
}

static void sum_up(const Timings *timings, Swept *result)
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

static void report_failure(Swept *result, const char *name, const Error *error)
{
    result->failed = true;
    result->error = *error;
    progress_note("%s: %s", name, error_line(error).text);
}

static bool sweep_recipe(Sweeper *sweeper, Error *error)
{
    Job *job = &sweeper->job;
    const SweepSettings *settings = sweeper->settings;
    sweeper->key = sweep_key(job);
    sweeper->path = timings_path(job->arena, job->settings->folders.data,
                                 space_name(settings->space), job->recipe->name);
    const char *folder = arena_copy(job->arena, sweeper->path,
                                    (size_t)(strrchr(sweeper->path, '/') - sweeper->path));
    StringList programs;
    if (!load_timings(sweeper, error) || !sweep_programs(job, &programs, error) ||
        (job->settings->until != STAGE_BUILD && !folder_create(folder, error)))
        return false;
    for (size_t i = 0; i < programs.count; i++) {
        const char *program = programs.items[i];
        if (job->recipe->suite && settings->kernels && !text_matches(program, settings->kernels))
            continue;
        if (!sweep_program(sweeper, program, error))
            report_failure(sweeper->result, program, error);
    }
    sum_up(&sweeper->timings, sweeper->result);
    return true;
}

bool sweep_run(const RecipeList *recipes, const CollectSettings *collect,
               const SweepSettings *settings, Swept *results, Error *error)
{
    Arena shared = {0};
    Workshop workshop;
    bool ok = workshop_open(&shared, collect, &workshop, error);
    for (size_t i = 0; ok && i < recipes->count; i++) {
        const Recipe *recipe = &recipes->items[i];
        results[i] = (Swept){recipe};
        Sweeper sweeper = {.settings = settings, .result = &results[i]};
        Arena arena = {0};
        Error problem;
        double start = clock_seconds();
        if (!job_open(&arena, &workshop, recipe, &sweeper.job, &problem) ||
            (collect->until != STAGE_FETCH && !sweep_recipe(&sweeper, &problem)))
            report_failure(&results[i], recipe->name, &problem);
        results[i].steps = sweeper.job.steps;
        if (results[i].steps > 0 && !results[i].failed)
            progress_note("%s: done in %.0f s", recipe->name, clock_seconds() - start);
        job_close(&sweeper.job);
        arena_free(&arena);
    }
    progress_clear();
    arena_free(&shared);
    return ok;
}
