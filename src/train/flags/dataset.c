#include "train/flags/dataset.h"

#include "base/files/file.h"
#include "base/progress.h"
#include "base/text.h"
#include "corpus/provenance.h"
#include "corpus/sweep_build.h"
#include "flags/paper.h"

#include <math.h>
#include <string.h>

enum { BUILD_SECONDS = 900, FAMILIES_PER_TEST = 4 };

const char *domain_name(Domain domain)
{
    return domain == DOMAIN_KERNELS ? "kernels" : "applications";
}

size_t program_set(const TimedProgram *program, const char *set)
{
    for (size_t i = 0; i < program->sets->count; i++)
        if (strcmp(program->sets->items[i], set) == 0)
            return i;
    return SIZE_MAX;
}

double program_gain(const TimedProgram *program, size_t set, Runs runs)
{
    const Sweep *sweep = program->sweep;
    double speedup = set == SIZE_MAX ? 0 : sweep_speedup(sweep, sweep->binary_of_set[set], runs);
    return speedup > 0 ? log(speedup) : NAN;
}

static TimedProgram describe(Arena *arena, const Recipe *recipe, const Timings *timings,
                             const Sweep *sweep)
{
    if (!recipe->suite)
        return (TimedProgram){recipe->name, recipe->family, DOMAIN_APPLICATIONS, &timings->sets,
                              sweep};
    const char *name = arena_format(arena, "%s/%s", recipe->name, sweep->program), *family = name;
    for (size_t i = recipe->kernel_groups.count; i-- > 0;)
        if (text_matches(sweep->program, recipe->kernel_groups.items[i].patterns))
            family =
                arena_format(arena, "%s/%s", recipe->name, recipe->kernel_groups.items[i].name);
    return (TimedProgram){name, family, DOMAIN_KERNELS, &timings->sets, sweep};
}

/* If a suite's recipe names no side, a quarter of its families are for testing, chosen by a hash of
 * their names. */
static bool is_test(const Recipe *recipe, const TimedProgram *program)
{
    if (recipe->split || !recipe->suite)
        return recipe->split && strcmp(recipe->split, "test") == 0;
    return hash_bytes(HASH_START, program->family, strlen(program->family)) % FAMILIES_PER_TEST ==
           0;
}

static bool count_blocks(CorpusJob *job, Space space, TimedProgram *program, Error *error)
{
    SweepBuild baseline = {0};
    if (!sweep_build(job, program->sweep->program, space, &(StringList){program->sets->items, 1},
                     &baseline, error))
        return false;
    if (!baseline.path) {
        *error = baseline.error;
        return false;
    }
    Arena scratch = {0};
    GcnGraph graph = {0};
    bool ok = paper_graph_read(&scratch, baseline.path, &graph, error);
    program->blocks = graph.nodes;
    arena_free(&scratch);
    return ok;
}

static bool find_executables(CorpusJob *job, const FlagDatasetRequest *request, FlagDataset *data,
                             TimedProgram *program, Error *error)
{
    const Sweep *sweep = program->sweep;
    StringList wanted = {0};
    if (request->needs && !count_blocks(job, request->space, program, error))
        return false;
    for (size_t i = 0; i < program->sets->count; i++)
        if ((!request->needs || request->needs(program->sets->items[i], program->blocks)) &&
            sweep->binaries.items[sweep->binary_of_set[i]].state != TIMING_UNBUILT)
            LIST_PUSH(job->arena, &wanted, program->sets->items[i]);
    SweepBuild *built = ARENA_NEW(job->arena, SweepBuild, wanted.count);
    if (!sweep_build(job, sweep->program, request->space, &wanted, built, error))
        return false;
    program->paths = ARENA_NEW(job->arena, const char *, program->sets->count);
    for (size_t i = 0; i < wanted.count; i++) {
        size_t set = program_set(program, wanted.items[i]);
        program->paths[set] = built[i].path;
        bool same =
            built[i].path &&
            strcmp(built[i].hash, sweep->binaries.items[sweep->binary_of_set[set]].hash) == 0;
        if (!same && flag_set_needs(wanted.items[i]) & NEEDS_CLANG) {
            error_set(error, "%s was also timed with %s, which gives other code than %s here",
                      program->name, sweep->clang ? sweep->clang : "Clang",
                      *sweep_clang()->name ? sweep_clang()->name : "none");
            return error_hint(error, "install it, or time the corpus here with --data DIR");
        }
        if (!built[i].path) {
            *error = built[i].error;
            return false;
        }
        if (!same && flag_set_needs(wanted.items[i]) & NEEDS_NATIVE) {
            program->paths[set] = NULL;
            data->lacks_native = true;
        } else if (!same) {
            error_set(error, "%s built here with %s is not the code that was timed, on %s with %s",
                      program->name, wanted.items[i], sweep->cpu, sweep->compiler);
            return error_hint(error, "time it here with `perfcast collect --sweep %s --data DIR`",
                              space_name(request->space));
        }
    }
    return true;
}

static bool add_programs(CorpusJob *job, const FlagDatasetRequest *request, const char *path,
                         FlagDataset *data, Error *error)
{
    Timings *timings = ARENA_NEW(job->arena, Timings, 1);
    StringList names;
    if (!timings_read(job->arena, path, timings, error) || !sweep_programs(job, &names, error))
        return false;
    for (size_t i = 0; i < timings->sweeps.count; i++) {
        TimedProgram program =
            describe(job->arena, job->recipe, timings, &timings->sweeps.items[i]);
        if (!request->with_test && is_test(job->recipe, &program))
            continue;
        if (!find_executables(job, request, data, &program, error))
            return false;
        LIST_PUSH(job->arena, &data->programs, program);
    }
    return true;
}

bool flag_dataset_load(Arena *arena, const FlagDatasetRequest *request, FlagDataset *data,
                       Error *error)
{
    *data = (FlagDataset){0};
    RecipeList recipes = {0};
    CollectSettings settings = {request->folders, "", STAGE_BUILD, request->threads, BUILD_SECONDS};
    JobContext context;
    Provenance provenance = {0};
    const char *folder = timings_folder(arena, request->folders.data, space_name(request->space));
    bool ok = recipes_load(arena, request->folders.corpus, &recipes, error) &&
              provenance_join_folder(arena, &provenance, folder, NULL, error) &&
              job_context_open(arena, &settings, &context, error);
    data->cpu = provenance.cpu ? provenance.cpu : "";
    data->compiler = provenance.compiler ? provenance.compiler : "";
    for (size_t i = 0; ok && i < recipes.count; i++) {
        const Recipe *recipe = &recipes.items[i];
        const char *path =
            timings_path(arena, request->folders.data, space_name(request->space), recipe->name);
        if (!recipe_is_swept(recipe) || !file_exists(path))
            continue;
        CorpusJob job;
        ok = job_open(arena, &context, recipe, &job, error) &&
             add_programs(&job, request, path, data, error);
        job_close(&job);
    }
    progress_clear();
    if (!ok || data->programs.count > 0)
        return ok;
    error_at(error, request->folders.data, 0, "holds no times for the recipes in %s",
             request->folders.corpus);
    return error_hint(error, "run `perfcast collect --sweep %s`", space_name(request->space));
}

static size_t family_size(const FlagDataset *data, const TimedProgram *member)
{
    size_t size = 0;
    for (size_t i = 0; i < data->programs.count; i++)
        size += strcmp(data->programs.items[i].family, member->family) == 0;
    return size;
}

/* The largest family that is left goes to the smallest fold. */
int *flag_dataset_folds(Arena *arena, const FlagDataset *data, int folds)
{
    const TimedProgram *programs = data->programs.items;
    size_t count = data->programs.count, *sizes = ARENA_NEW(arena, size_t, count);
    size_t *loads = ARENA_NEW(arena, size_t, (DOMAIN_COUNT * (size_t)folds));
    int *chosen = ARENA_NEW(arena, int, count);
    for (size_t i = 0; i < count; i++)
        sizes[i] = family_size(data, &programs[i]);
    for (size_t size = count; size > 0; size--)
        for (size_t first = 0; first < count; first++) {
            if (sizes[first] != size)
                continue;
            size_t *load = loads + programs[first].domain * (size_t)folds;
            int fold = 0;
            for (int other = 1; other < folds; other++)
                fold = load[other] < load[fold] ? other : fold;
            load[fold] += size;
            for (size_t i = first; i < count; i++)
                if (strcmp(programs[i].family, programs[first].family) == 0) {
                    chosen[i] = fold;
                    sizes[i] = 0;
                }
        }
    return chosen;
}
