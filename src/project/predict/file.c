/* A file's functions are cut into batches, which any idle thread may take. Each function has its
 * own place for the outcome, so neither threads nor batches change anything. */
#include "project/predict/file.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "forecast/forecast.h"
#include "project/predict/header_copies.h"
#include "project/predict/line_graphs.h"

#include <string.h>

/* So many lines fill the kernels' tiles, and keep their nodes in the second-level cache. */
enum { BATCH_LINES = 200, FUNCTIONS_A_STATUS = 256 };

typedef struct {
    size_t index; /* in the source */
    FunctionResult forecast;
    const char *skipped; /* why there is none, or NULL */
    bool is_spare;       /* another file's copy of it will be kept */
} FunctionOutcome;

typedef struct {
    PredictJob *job;
    const FileTask *part;
    const Source *source;
    FileLineGraphs *line_graphs; /* or NULL */
    LIST(FunctionOutcome) outcomes;
    LIST(size_t) ends; /* of each batch, among the outcomes */
} FileJob;

bool file_task_is_header(const FileTask *part)
{
    return part->has_includers || file_has_suffix(part->input->path, ".h");
}

static bool is_wanted(const FileTask *part, const char *file)
{
    for (size_t i = 0; part->stands_for && i < part->stands_for->count; i++)
        if (file_is_same(file, part->stands_for->items[i]))
            return true;
    return !part->stands_for;
}

/* What results call the file of a function, or NULL if its functions are not wanted. */
static const char *name_file(Arena *arena, const FileTask *part, const char *included)
{
    const char *own = input_name(part->input->path);
    const char *name =
        included && !file_is_same(included, own) ? included_name(arena, included, own) : own;
    return is_wanted(part, name) ? name : NULL;
}

static void plan_batches(Arena *arena, Arena *results, FileJob *file)
{
    const char *wanted = file->job->request->function;
    const char *included = NULL, *name = name_file(results, file->part, NULL);
    size_t lines = 0;
    for (size_t i = 0; i < source_function_count(file->source); i++) {
        const SourceFunction *function = source_function(file->source, i);
        if (wanted && strcmp(function->name, wanted) != 0)
            continue;
        if (function->file != included)
            name = name_file(results, file->part, included = function->file);
        if (!name)
            continue;
        size_t own = (size_t)(function->end_line - function->line) + 1;
        if (file->ends.count == 0 || lines + own > BATCH_LINES) {
            LIST_PUSH(arena, &file->ends, 0);
            lines = 0;
        }
        lines += own;
        LIST_PUSH(arena, &file->outcomes, (FunctionOutcome){i, {name}});
        file->ends.items[file->ends.count - 1] = file->outcomes.count;
    }
}

/* A sequel needs every copy. */
static bool is_spare(const FileJob *file, FunctionOutcome *outcome, const LineGraph *line_graph)
{
    outcome->forecast.basis = line_graph ? BASIS_COMPILED : BASIS_SOURCE;
    outcome->is_spare = source_function(file->source, outcome->index)->file &&
                        !file->job->request->hook &&
                        !header_copies_may_keep(file->job, file->part, &outcome->forecast);
    return outcome->is_spare;
}

/* Names the function in its outcome. The subject has no graph if it needs no forecast. */
static FunctionGraphs prepare(const FileJob *file, PredictWorker *worker, FunctionOutcome *outcome)
{
    const SourceFunction *function = source_function(file->source, outcome->index);
    outcome->forecast =
        (FunctionResult){outcome->forecast.file, arena_string(&worker->results, function->name),
                         function->line, function->end_line, .hash = function->hash};
    if (!file->line_graphs && is_spare(file, outcome, NULL))
        return (FunctionGraphs){0};
    Error error;
    FunctionGraphs subject = {
        graph_build_shared(&worker->scratch, file->source, outcome->index, &worker->parser, &error),
        function->line};
    if (!subject.graph)
        outcome->skipped = arena_string(&worker->results, error.message);
    else if (file->line_graphs)
        subject.line_graph = line_graphs_get(file->line_graphs, outcome->index, subject.graph);
    return subject.graph && is_spare(file, outcome, subject.line_graph) ? (FunctionGraphs){0}
                                                                        : subject;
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
    FunctionOutcome *outcomes = file->outcomes.items + first;
    arena_reset(&worker->scratch);
    FunctionGraphs *subjects = ARENA_NEW(&worker->scratch, FunctionGraphs, count);
    FunctionResult *forecasts = ARENA_NEW(&worker->scratch, FunctionResult, count);
    for (size_t i = 0; i < count; i++) {
        subjects[kept] = prepare(file, worker, &outcomes[i]);
        if (subjects[kept].graph)
            forecasts[kept++] = outcomes[i].forecast;
    }
    forecast_functions(&worker->results, &worker->scratch, request->model, subjects, kept,
                       file->part->level, request->workload_class, forecasts);
    for (size_t i = 0; i < count; i++)
        if (!outcomes[i].skipped && !outcomes[i].is_spare)
            outcomes[i].forecast = *forecasts++;
    if ((file->job->functions_done += count) % FUNCTIONS_A_STATUS < count)
        show_progress(file->job);
}

static void predict_functions(PredictJob *job, PredictWorker *worker, FileTask *part, Bytes text)
{
    Arena own = {0}, *arena = &worker->results;
    FileJob file = {job, part, worker->source, line_graphs_open(job, part, text, worker->source)};
    plan_batches(&own, arena, &file);
    parallel_share(file.ends.count, predict_batch, &file);
    for (size_t i = 0; i < file.outcomes.count; i++) {
        const FunctionResult *forecast = &file.outcomes.items[i].forecast;
        const char *reason = file.outcomes.items[i].skipped;
        if (reason)
            LIST_PUSH(arena, &part->result.skipped,
                      (Skipped){forecast->file, forecast->name, reason, forecast->line});
        else if (!file.outcomes.items[i].is_spare)
            LIST_PUSH(arena, &part->result.functions, *forecast);
    }
    if (file.line_graphs)
        line_graphs_close(arena, file.line_graphs, part);
    arena_free(&own);
}

static void add_included(PredictWorker *worker, FileTask *part, Bytes text)
{
    StringList unread = source_add_included(worker->source, text.bytes, text.size, &part->options);
    for (size_t i = 0; i < unread.count; i++)
        LIST_PUSH(&worker->results, &part->result.skipped,
                  (Skipped){included_name(&worker->results, unread.items[i],
                                          input_name(part->input->path)),
                            NULL, "an included file that is too large to read, or not text"});
}

static void drop_unwanted(FileTask *part)
{
    Skipped *skipped = part->result.skipped.items;
    size_t kept = 0;
    for (size_t i = 0; i < part->result.skipped.count; i++)
        if (is_wanted(part, skipped[i].file))
            skipped[kept++] = skipped[i];
    part->result.skipped.count = kept;
}

void predict_file(PredictJob *job, PredictWorker *worker, FileTask *part)
{
    Arena own = {0}, *arena = &worker->results;
    const Input *input = part->input;
    const char *file = input_name(input->path);
    const FileHook *hook = job->request->hook;
    Error error;
    Bytes text;
    worker->source = worker->source ? worker->source : source_create();
    if (!input->problem && input_read(&own, input->path, &text, &error) &&
        source_read(worker->source, file, text.bytes, text.size, &part->options, &error)) {
        if (!file_task_is_header(part))
            add_included(worker, part, text);
        predict_functions(job, worker, part, text);
        if (hook)
            part->is_refused =
                !hook->run(hook->context,
                           &(PredictedFile){
                               arena, part->number, input->path,
                               !file_task_is_header(part) || (input->named && !part->has_includers),
                               text, worker->source, &part->command, &part->result, &part->saved},
                           (char *)hook->asides + part->number * hook->aside_size);
        drop_unwanted(part);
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
