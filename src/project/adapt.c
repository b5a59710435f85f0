#include "project/adapt.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "code/compiled_unit.h"
#include "corpus/import_labels.h"
#include "project/build_review.h"
#include "project/inputs.h"
#include "project/predict/whole_program.h"

#include <assert.h>
#include <string.h>

static bool join_results(Arena *arena, const AdaptRequest *request, ImportedProgram *program,
                         LabelSet *set, Error *error)
{
    const Result *first = request->results.items;
    *set = (LabelSet){.origin = result_origin(first), .cpu = first->cpu};
    ImportCounts counts = {0};
    for (size_t i = 0; i < request->results.count; i++) {
        const Result *result = &request->results.items[i];
        if (strcmp(result->cpu, set->cpu) != 0 || result_origin(result) != set->origin)
            return error_set(error, "%s figures for %s cannot be mixed with %s ones for %s",
                             origin_name(result_origin(result)), result->cpu,
                             origin_name(set->origin), set->cpu);
        program->workload = arena_format(arena, "%zu", i);
        if (!import_labels_join(arena, program, result, set, &counts, error))
            return false;
    }
    return true;
}

typedef struct {
    const AdaptRequest *request;
    const Dataset *dataset;
    Level level;
    double program_bytes;
    Arena *arenas;               /* one a worker */
    BuildCommand *commands;      /* one a file; with no level if it has none */
    const WholeProgram *program; /* or NULL */
} AdaptJob;

static void build_line_graphs(Arena *arena, const AdaptJob *job, const Examples *examples,
                              CompileRequest request)
{
    Arena scratch = {0};
    Error ignored;
    CompiledUnit unit = {0};
    LineGraphBuilder *builder = NULL;
    bool is_read = file_read(&scratch, request.path, LARGEST_SOURCE, &request.text, &ignored);
    ProgramPlace place = whole_program_find(is_read ? job->program : NULL, &request);
    if (is_read && compiled_unit_open(&scratch, &request, &unit, &ignored))
        builder = line_graph_builder_open(&scratch, &unit.compiled, model_needs(job->request->base),
                                          job->program_bytes);
    for (size_t i = 0; builder && i < examples->count; i++) {
        Example *example = examples->items[i];
        SourceFunction function = {example->name, example->line, example->end_line};
        if (example->graph)
            example->line_graphs[job->level] = whole_program_place(
                arena, place, line_graph_build(arena, builder, &function, example->graph));
    }
    compiled_unit_close(&unit);
    arena_free(&scratch);
}

/* A file that does not compile teaches only the source networks. */
static void compile_file(void *context, size_t item, int worker)
{
    const AdaptJob *job = context;
    const SourceFile *file = &job->dataset->files.items[item];
    const CompileArguments *arguments = &job->commands[item].arguments;
    progress_status("compiling %s", file->path);
    if (arguments->level)
        build_line_graphs(&job->arenas[worker], job, &file->examples,
                          (CompileRequest){job->request->compiler, file->path,
                                           .arguments = *arguments, .number = item});
}

static void compile_files(Arena *arena, const AdaptRequest *request, const Dataset *dataset,
                          Level level)
{
    AdaptJob job = {request,
                    dataset,
                    level,
                    build_bytes(&request->build),
                    ARENA_NEW(arena, Arena, (size_t)request->threads),
                    ARENA_NEW(arena, BuildCommand, dataset->files.count)};
    BuildReview review = {request->compiler};
    Warnings warnings = {0};
    for (size_t i = 0; i < dataset->files.count; i++) {
        const char *path = dataset->files.items[i].path;
        if (file_has_suffix(path, ".c") &&
            build_command(arena, &request->build, path, &job.commands[i], &(Error){0}))
            build_review(arena, &review, path, &job.commands[i]);
    }
    build_review_warn(arena, &review, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        progress_note("perfcast: %s", warnings.items[i].message);
    PredictRequest whole = {.build = request->build,
                            .model = request->base,
                            .compiler = request->compiler,
                            .threads = request->threads};
    job.program = whole_program_read(arena, &whole, dataset->files.count, &(StringList){0});
    parallel_for(dataset->files.count, request->threads, compile_file, &job);
    for (int i = 0; i < request->threads; i++)
        arena_adopt(arena, &job.arenas[i]);
}

bool project_adapt(Arena *arena, const AdaptRequest *request, Model *adapted, ForecastGain *gain,
                   Error *error)
{
    ImportedProgram program = {0};
    LabelSet set;
    BuildCommand command;
    if (!inputs_below(arena, request->source, &program.source, &program.files, error) ||
        !join_results(arena, request, &program, &set, error))
        return false;
    assert(set.labels.count > 0);
    if (!build_command(arena, &request->build,
                       arena_format(arena, "%s/%s", program.source, set.labels.items[0].file),
                       &command, error))
        return false;
    set.level = build_level(&command);
    Recipe recipe = {file_name(program.source), .source = program.source};
    Dataset dataset = {.cpu = set.cpu, .origin = set.origin};
    dataset_add(arena, &dataset, &(Map){0}, &recipe, &set);
    dataset_sort(&dataset);
    fine_tune_choose(&dataset, set.level);
    if (!dataset_read_sources(arena, &dataset, SIDE_TRAIN, SIDE_TRAIN, "", request->threads, error))
        return false;
    if (request->compiler)
        compile_files(arena, request, &dataset, set.level);
    return fine_tune_forecast(arena, request->base, &dataset, set.level, request->threads, adapted,
                              gain, error);
}
