#include "project/predict_file.h"

#include "forecast/forecast.h"
#include "forecast/translation.h"

#include <string.h>

typedef struct {
    Arena *arena, *scratch, own; /* the last lasts for this file */
    const PredictRequest *request;
    double program_bytes;
    Part *part;
    Bytes text;
    bool is_tried;
    Translation translation;
    Sketcher *sketcher; /* NULL unless it has compiled */
} FileJob;

/* A header seldom compiles alone, and then has hardly any code. */
static Sketcher *compile_once(FileJob *job)
{
    const PredictRequest *request = job->request;
    Part *part = job->part;
    if (job->is_tried || !request->compiler || file_has_suffix(part->input->path, ".h") ||
        !model_knows(request->model, BASIS_COMPILED, part->level))
        return job->sketcher;
    job->is_tried = true;
    Error error;
    TranslationRequest compile = {
        request->compiler,       part->input->path,      job->text,
        part->command.arguments, .number = part->number, .verbose = request->verbose};
    if (translation_open(&job->own, &compile, &job->translation, &error))
        job->sketcher = sketcher_open(&job->own, &job->translation.compiled, job->program_bytes);
    else
        part->refusal = arena_string(job->arena, error_line(&error).text);
    return job->sketcher;
}

static void predict_function(FileJob *job, Source *source, size_t index)
{
    const PredictRequest *request = job->request;
    const SourceFunction *function = source_function(source, index);
    if (request->function && strcmp(function->name, request->function) != 0)
        return;
    Arena *arena = job->arena;
    Result *result = &job->part->result;
    const char *file = input_name(job->part->input->path);
    const char *name = arena_string(arena, function->name);
    arena_reset(job->scratch);
    Error error;
    Subject subject = {graph_build(job->scratch, source, index, &error), function->line};
    if (!subject.graph) {
        LIST_PUSH(arena, &result->skipped,
                  (Skipped){file, name, arena_string(arena, error.message), function->line});
        return;
    }
    if (compile_once(job))
        subject.sketch = sketch_function(job->scratch, job->sketcher, function, subject.graph);
    FunctionResult forecast = {file, name, function->line, function->end_line,
                               .hash = function->hash};
    forecast_function(arena, job->scratch, request->model, &subject, job->part->level,
                      request->regime, &forecast);
    LIST_PUSH(arena, &result->functions, forecast);
}

void predict_part(Arena *arena, Arena *scratch, const PredictRequest *request, double program_bytes,
                  Part *part)
{
    FileJob job = {arena, scratch, .request = request, program_bytes, part};
    const Input *input = part->input;
    const char *file = input_name(input->path);
    Error error;
    Source *source =
        input->problem || !input_read(&job.own, input->path, &job.text, &error)
            ? NULL
            : source_parse(file, job.text.bytes, job.text.size, &part->options, &error);
    const FileSequel *sequel = request->sequel;
    if (source) {
        for (size_t i = 0; i < source_function_count(source); i++)
            predict_function(&job, source, i);
        source_close(source);
        if (sequel)
            sequel->run(sequel->context,
                        &(PredictedFile){arena, part->number, input->path, input->named, job.text,
                                         &part->command, &part->result},
                        (char *)sequel->asides + part->number * sequel->aside_size);
    } else if (input->named) {
        part->failure = (const Error *)arena_copy(arena, &error, sizeof error);
    } else {
        const char *reason = input->problem ? input->problem : arena_string(arena, error.message);
        LIST_PUSH(arena, &part->result.skipped, (Skipped){file, NULL, reason});
    }
    translation_close(&job.translation);
    arena_free(&job.own);
}
