/* A file's functions are cut into batches, which any idle thread may take. Each function has its
 * own place for the outcome, so neither threads nor batches change anything. */
#include "project/predict_file.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "forecast/forecast.h"
#include "project/predict_sketches.h"

#include <string.h>

/* So many lines fill the kernels' tiles, and keep their nodes in the second-level cache. */
enum { BATCH_LINES = 200, FUNCTIONS_A_STATUS = 256 };

typedef struct {
    size_t index; /* in the source */
    FunctionResult forecast;
    const char *skipped; /* why there is none, or NULL */
} Outcome;

typedef struct {
    PredictJob *job;
    const Part *part;
    const Source *source;
    FileSketches *sketches; /* or NULL */
    LIST(Outcome) outcomes;
    LIST(size_t) ends; /* of each batch, among the outcomes */
} FileJob;

static void plan_batches(Arena *arena, FileJob *file)
{
    const char *wanted = file->job->request->function;
    size_t lines = 0;
    for (size_t i = 0; i < source_function_count(file->source); i++) {
        const SourceFunction *function = source_function(file->source, i);
        if (wanted && strcmp(function->name, wanted) != 0)
            continue;
        size_t own = (size_t)(function->end_line - function->line) + 1;
        if (file->ends.count == 0 || lines + own > BATCH_LINES) {
            LIST_PUSH(arena, &file->ends, 0);
            lines = 0;
        }
        lines += own;
        LIST_PUSH(arena, &file->outcomes, (Outcome){i});
        file->ends.items[file->ends.count - 1] = file->outcomes.count;
    }
}

/* Names the function in its outcome. The subject has no graph if it is skipped. */
static Subject prepare(const FileJob *file, PredictWorker *worker, Outcome *outcome)
{
    const SourceFunction *function = source_function(file->source, outcome->index);
    outcome->forecast = (FunctionResult){
        input_name(file->part->input->path), arena_string(&worker->results, function->name),
        function->line, function->end_line, .hash = function->hash};
    Error error;
    Subject subject = {
        graph_build_shared(&worker->scratch, file->source, outcome->index, &worker->parser, &error),
        function->line};
    if (!subject.graph)
        outcome->skipped = arena_string(&worker->results, error.message);
    else if (file->sketches)
        subject.sketch = sketches_get(file->sketches, outcome->index, subject.graph);
    return subject;
}

static void show_progress(const PredictJob *job)
{
    progress_status("forecast %zu of %zu files, %zu functions", (size_t)job->files_done, job->files,
                    (size_t)job->functions_done);
}

static void predict_batch(void *context, size_t batch, int worker_index)
{
    const FileJob *file = context;
    const PredictRequest *request = file->job->request;
    PredictWorker *worker = &file->job->workers[worker_index];
    size_t first = batch > 0 ? file->ends.items[batch - 1] : 0;
    size_t count = file->ends.items[batch] - first, kept = 0;
    Outcome *outcomes = file->outcomes.items + first;
    arena_reset(&worker->scratch);
    Subject *subjects = ARENA_NEW(&worker->scratch, Subject, count);
    FunctionResult *forecasts = ARENA_NEW(&worker->scratch, FunctionResult, count);
    for (size_t i = 0; i < count; i++) {
        subjects[kept] = prepare(file, worker, &outcomes[i]);
        if (!outcomes[i].skipped)
            forecasts[kept++] = outcomes[i].forecast;
    }
    forecast_functions(&worker->results, &worker->scratch, request->model, subjects, kept,
                       file->part->level, request->regime, forecasts);
    for (size_t i = 0; i < count; i++)
        if (!outcomes[i].skipped)
            outcomes[i].forecast = *forecasts++;
    if ((file->job->functions_done += count) % FUNCTIONS_A_STATUS < count)
        show_progress(file->job);
}

static void predict_functions(PredictJob *job, PredictWorker *worker, Part *part, Bytes text)
{
    Arena own = {0}, *arena = &worker->results;
    FileJob file = {job, part, worker->source, sketches_open(job, part, text, worker->source)};
    plan_batches(&own, &file);
    parallel_share(file.ends.count, predict_batch, &file);
    for (size_t i = 0; i < file.outcomes.count; i++) {
        const FunctionResult *forecast = &file.outcomes.items[i].forecast;
        const char *reason = file.outcomes.items[i].skipped;
        if (reason)
            LIST_PUSH(arena, &part->result.skipped,
                      (Skipped){forecast->file, forecast->name, reason, forecast->line});
        else
            LIST_PUSH(arena, &part->result.functions, *forecast);
    }
    part->refusal = file.sketches ? sketches_close(arena, file.sketches) : NULL;
    arena_free(&own);
}

void predict_part(PredictJob *job, PredictWorker *worker, Part *part)
{
    Arena own = {0}, *arena = &worker->results;
    const Input *input = part->input;
    const char *file = input_name(input->path);
    const FileSequel *sequel = job->request->sequel;
    Error error;
    Bytes text;
    worker->source = worker->source ? worker->source : source_create();
    if (!input->problem && input_read(&own, input->path, &text, &error) &&
        source_read(worker->source, file, text.bytes, text.size, &part->options, &error)) {
        predict_functions(job, worker, part, text);
        if (sequel)
            sequel->run(sequel->context,
                        &(PredictedFile){arena, part->number, input->path, input->named, text,
                                         &part->command, &part->result},
                        (char *)sequel->asides + part->number * sequel->aside_size);
    } else if (input->named) {
        part->failure = (const Error *)arena_copy(arena, &error, sizeof error);
    } else {
        const char *reason = input->problem ? input->problem : arena_string(arena, error.message);
        LIST_PUSH(arena, &part->result.skipped, (Skipped){file, NULL, reason});
    }
    arena_free(&own);
    job->files_done++;
    show_progress(job);
}
