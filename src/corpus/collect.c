/* The label files serve as stamps too: a program whose labels match its recipe is not even
 * built. */
#include "corpus/collect.h"

#include "base/clock.h"
#include "base/files/file.h"
#include "base/map.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "corpus/job.h"
#include "corpus/provenance.h"
#include "pipeline/simulator.h"

#include <string.h>

typedef struct {
    const RecipeList *recipes;
    JobContext context;
    DataOwner owner; /* of the labels' folder */
    CollectResult *results;
} Collection;

static bool build_levels(CorpusJob *job, Error *error)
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

static bool read_current(const CorpusJob *job, const char *path, LabelSet *set)
{
    Error ignored;
    return labels_read(job->arena, path, set, &ignored) &&
           strcmp(set->recipe_hash, collect_labels_key(job)) == 0;
}

bool collect_is_current(const Folders *folders, const Recipe *recipe)
{
    Arena arena = {0};
    CorpusJob job = job_for_keys(&arena, recipe);
    const char *folder = folders_labels(&arena, folders);
    bool current = true;
    LabelSet set;
    for (Level level = 0; current && level < LEVEL_COUNT; level++)
        current = read_current(&job, labels_path(&arena, folder, recipe->name, level), &set);
    arena_free(&arena);
    return current;
}

static bool save_labels(Arena *arena, DataOwner *owner, const char *path, const LabelSet *set,
                        const FactLabels *facts, Error *error)
{
    int lock = data_owner_enter(owner, error);
    bool ok = lock >= 0 && fact_labels_write(fact_labels_path(arena, path), facts, error) &&
              labels_write(path, set, error);
    data_owner_leave(owner, lock, ok);
    return ok;
}

static bool label_levels(CorpusJob *job, DataOwner *owner, CollectResult *result, Error *error)
{
    bool built = false;
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        const char *path = labels_path(job->arena, owner->folder, job->recipe->name, level);
        LabelSet set;
        FactLabels facts;
        if (job->settings->force || !read_current(job, path, &set)) {
            built = built || (data_owner_check(owner, error) && build_levels(job, error));
            if (!built || !collect_label(job, level, &set, &facts, error) ||
                !save_labels(job->arena, owner, path, &set, &facts, error))
                return false;
            job->steps++;
        }
        result->functions[level] = count_functions(job->arena, &set);
    }
    return true;
}

static bool follow_recipe(Collection *collection, CorpusJob *job, CollectResult *result,
                          Error *error)
{
    if (job->settings->until == STAGE_FETCH)
        return true;
    return job->settings->until == STAGE_BUILD
               ? build_levels(job, error)
               : label_levels(job, &collection->owner, result, error);
}

static void collect_one(void *context, size_t item, int worker)
{
    (void)worker;
    Collection *collection = context;
    const Recipe *recipe = &collection->recipes->items[item];
    CollectResult *result = &collection->results[item];
    *result = (CollectResult){recipe};
    Arena arena = {0};
    CorpusJob job;
    double start = clock_seconds();
    result->failed = !job_open(&arena, &collection->context, recipe, &job, &result->error) ||
                     !follow_recipe(collection, &job, result, &result->error);
    result->steps = job.steps;
    job_close(&job);
    if (result->failed)
        progress_note("%s: %s", recipe->name, error_line(&result->error).text);
    else if (job.steps > 0)
        progress_note("%s: done in %.0f s", recipe->name, clock_seconds() - start);
    arena_free(&arena);
}

bool collect_run(const RecipeList *recipes, const CollectSettings *settings, CollectResult *results,
                 Error *error)
{
    Arena arena = {0};
    const char *folder = folders_labels(&arena, &settings->folders);
    Collection collection = {recipes, .results = results};
    bool ok = job_context_open(&arena, settings, &collection.context, error) &&
              (settings->until != STAGE_LABEL || folder_create(folder, error));
    collection.owner = (DataOwner){folder,
                                   {CPU_DEFAULT, .compiler = collection.context.compiler},
                                   settings->force ? recipes : NULL};
    if (ok)
        parallel_for(recipes->count, settings->jobs, collect_one, &collection);
    progress_clear();
    arena_free(&arena);
    return ok;
}
