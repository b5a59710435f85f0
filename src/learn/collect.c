/* The label files are the last stamp: a program whose labels match its recipe is not even built. */
#include "learn/collect.h"

#include "base/file.h"
#include "base/map.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "learn/collect_job.h"

#include <string.h>

typedef struct {
    const RecipeList *recipes;
    Workshop workshop;
    const char *labels_folder;
    Collected *results;
} Collection;

static bool build_levels(Job *job, Error *error)
{
    return collect_build(job, LEVEL_O0, error) && collect_build(job, LEVEL_O2, error);
}

static size_t count_functions(Arena *arena, const LabelSet *set)
{
    Map seen = {0};
    for (size_t i = 0; i < set->labels.count; i++) {
        const Label *label = &set->labels.items[i];
        const char *key =
            arena_format(arena, "%s:%d:%s", label->file, label->line, label->function);
        map_slot(arena, &seen, key, strlen(key), 0);
    }
    return seen.count;
}

static bool label_levels(Job *job, const char *labels_folder, Collected *result, Error *error)
{
    const char *key = collect_labels_key(job);
    bool built = false;
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        const char *path = labels_path(job->arena, labels_folder, job->recipe->name, level);
        LabelSet set;
        Error ignored;
        if (job->settings->force || !labels_read(job->arena, path, &set, &ignored) ||
            strcmp(set.recipe_hash, key) != 0) {
            built = built || build_levels(job, error);
            if (!built || !collect_label(job, level, &set, error) ||
                !labels_write(path, &set, error))
                return false;
            job->steps++;
        }
        result->functions[level] = count_functions(job->arena, &set);
    }
    return true;
}

static bool follow_recipe(const Collection *collection, Job *job, Collected *result, Error *error)
{
    if (job->settings->until == STAGE_FETCH)
        return true;
    return job->settings->until == STAGE_BUILD
               ? build_levels(job, error)
               : label_levels(job, collection->labels_folder, result, error);
}

static void collect_one(void *context, size_t item, int worker)
{
    (void)worker;
    const Collection *collection = context;
    const Recipe *recipe = &collection->recipes->items[item];
    Collected *result = &collection->results[item];
    *result = (Collected){recipe};
    Arena arena = {0};
    Job job;
    double start = clock_seconds();
    result->failed = !job_open(&arena, &collection->workshop, recipe, &job, &result->error) ||
                     !follow_recipe(collection, &job, result, &result->error);
    result->steps = job.steps;
    job_close(&job);
    if (result->failed)
        progress_note("%s: %s", recipe->name, error_line(&result->error).text);
    else if (job.steps > 0)
        progress_note("%s: done in %.0f s", recipe->name, clock_seconds() - start);
    arena_free(&arena);
}

bool collect_run(const RecipeList *recipes, const CollectSettings *settings, Collected *results,
                 Error *error)
{
    Arena arena = {0};
    Collection collection = {recipes, .labels_folder = folders_labels(&arena, &settings->folders),
                             .results = results};
    bool ok = workshop_open(&arena, settings, &collection.workshop, error) &&
              (settings->until != STAGE_LABEL || folder_create(collection.labels_folder, error));
    if (ok)
        parallel_for(recipes->count, settings->jobs, collect_one, &collection);
    progress_clear();
    arena_free(&arena);
    return ok;
}
