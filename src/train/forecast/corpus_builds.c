#include "train/forecast/corpus_builds.h"

#include "base/parallel.h"
#include "base/progress.h"

#include <string.h>
#include <sys/stat.h>

enum { BUILD_SECONDS = 900 };

typedef struct {
    bool failed;
    Error error;
} VisitOutcome;

typedef struct {
    JobContext jobs;
    const RecipeRefs *recipes;
    CorpusBuildVisitor *visit;
    void *context;
    Arena *arenas; /* one a worker */
    VisitOutcome *outcomes;
} CorpusVisit;

static void visit_program(void *context, size_t item, int worker)
{
    const CorpusVisit *visit = context;
    const Recipe *recipe = visit->recipes->items[item];
    VisitOutcome *outcome = &visit->outcomes[item];
    Arena scratch = {0};
    CorpusJob job;
    outcome->failed = !job_open(&scratch, &visit->jobs, recipe, &job, &outcome->error);
    for (Level level = 0; !outcome->failed && level < LEVEL_COUNT; level++) {
        progress_status("%s: reading its code at -%s", recipe->name, level_name(level));
        outcome->failed =
            !visit->visit(visit->context, &(CorpusBuild){&visit->arenas[worker], &job, level, item},
                          &outcome->error);
    }
    if (outcome->failed)
        error_place(&outcome->error, recipe->name, 0);
    job_close(&job);
    arena_free(&scratch);
}

bool corpus_builds_visit(Arena *arena, const Folders *folders, const RecipeRefs *recipes,
                         int threads, CorpusBuildVisitor *visitor, void *context, Error *error)
{
    CollectSettings settings = {*folders, "", STAGE_BUILD, .seconds = BUILD_SECONDS};
    CorpusVisit visit = {.recipes = recipes,
                         visitor,
                         context,
                         ARENA_NEW(arena, Arena, (size_t)threads),
                         ARENA_NEW(arena, VisitOutcome, recipes->count)};
    if (recipes->count == 0)
        return true;
    if (!job_context_open(arena, &settings, &visit.jobs, error))
        return false;
    parallel_for(recipes->count, threads, visit_program, &visit);
    progress_clear();
    for (int i = 0; i < threads; i++)
        arena_adopt(arena, &visit.arenas[i]);
    for (size_t i = 0; i < recipes->count; i++)
        if (visit.outcomes[i].failed) {
            *error = visit.outcomes[i].error;
            return false;
        }
    return true;
}

static void list_linked_files(Arena *arena, const char *tree, const char *below, StringList *files)
{
    StringList names = {0};
    folder_list(arena, arena_format(arena, "%s/%s", tree, below), &names, &(Error){0});
    for (size_t i = 0; i < names.count; i++) {
        const char *name = arena_format(arena, "%s/%s", below, names.items[i]);
        const char *path = arena_format(arena, "%s/%s", tree, name);
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            list_linked_files(arena, tree, name, files);
        else if (file_is_elf(path) && S_ISREG(status.st_mode))
            LIST_PUSH(arena, files, name);
    }
}

bool corpus_build_open(Arena *arena, const CorpusBuild *build, FactLabels *facts, Error *error)
{
    CorpusJob *job = build->job;
    const char *path =
        fact_labels_path(arena, labels_path(arena, folders_labels(arena, &job->settings->folders),
                                            job->recipe->name, build->level));
    *facts = (FactLabels){0};
    if (!collect_build(job, build->level, error))
        return false;
    if (file_exists(path))
        return fact_labels_read(arena, path, facts, error);
    list_linked_files(arena, job_path(job, level_name(build->level)), ".", &facts->objects);
    return true;
}

bool corpus_build_visit_units(const CorpusBuild *build, const FactLabels *facts,
                              void (*visit)(void *context, const BuiltUnit *unit), void *context,
                              Error *error)
{
    Arena names = {0}, own = {0}, scratch = {0};
    Map seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < facts->objects.count; i++) {
        const char *path = arena_format(&names, "%s/%s/%s", build->job->folder,
                                        level_name(build->level), facts->objects.items[i]);
        Object linked;
        ok = object_open_linked(&own, path, &linked, error);
        LinkedUnits units = ok ? linked_units_list(&own, &linked) : (LinkedUnits){0};
        ok |= facts->symbols.count == 0; /* then it need not be one that ran */
        for (const LinkedUnit *unit = units.items; unit < units.items + units.count; unit++) {
            const char *file = unit->origin.file;
            if (*map_slot(&names, &seen, file, strlen(file), i) != i)
                continue;
            arena_reset(&scratch);
            BuiltUnit built = {&scratch, compiled_code_of_linked(&scratch, &linked, unit)};
            visit(context, &built);
        }
        object_close(&linked);
        arena_reset(&own);
    }
    arena_free(&names);
    arena_free(&own);
    arena_free(&scratch);
    return ok;
}
