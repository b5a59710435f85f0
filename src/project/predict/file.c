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
    bool is_duplicate;   /* another file's copy of it will be kept */
} FunctionOutcome;

typedef struct {
    PredictJob *job;
    const FileTask *task;
    const Source *source;
    FileLineGraphs *line_graphs; /* or NULL */
    LIST(FunctionOutcome) outcomes;
    LIST(size_t) ends; /* of each batch, among the outcomes */
} FileJob;

bool file_task_is_header(const FileTask *task)
{
    return task->has_includers || file_has_suffix(task->input->path, ".h");
}

static bool is_wanted(const FileTask *task, const char *file)
{
    for (size_t i = 0; task->wanted_files && i < task->wanted_files->count; i++)
        if (file_is_same(file, task->wanted_files->items[i]))
            return true;
    return !task->wanted_files;
}

/* What results call the file of a function, or NULL if its functions are not wanted. */
static const char *name_file(Arena *arena, const FileTask *task, const char *included)
{
    const char *own = input_name(task->input->path);
    const char *name =
        included && !file_is_same(included, own) ? included_name(arena, included, own) : own;
    return is_wanted(task, name) ? name : NULL;
}

static void plan_batches(Arena *arena, Arena *results, FileJob *file)
{
    const char *wanted = file->job->request->function;
    const char *included = NULL, *name = name_file(results, file->task, NULL);
    size_t lines = 0;
    for (size_t i = 0; i < source_function_count(file->source); i++) {
        const SourceFunction *function = source_function(file->source, i);
        if (wanted && strcmp(function->name, wanted) != 0)
            continue;
        if (function->file != included)
            name = name_file(results, file->task, included = function->file);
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
static bool is_duplicate(const FileJob *file, FunctionOutcome *outcome, const LineGraph *line_graph)
{
    outcome->forecast.basis = line_graph ? BASIS_COMPILED : BASIS_SOURCE;
    outcome->is_duplicate = source_function(file->source, outcome->index)->file &&
                            !file->job->request->hook &&
                            !header_copies_may_keep(file->job, file->task, &outcome->forecast);
    return outcome->is_duplicate;
}

/* Names the function in its outcome. The subject has no graph if it needs no forecast. */
static FunctionGraphs prepare(const FileJob *file, PredictWorker *worker, FunctionOutcome *outcome)
{
    const SourceFunction *function = source_function(file->source, outcome->index);
    outcome->forecast =
        (FunctionResult){outcome->forecast.file, arena_string(&worker->results, function->name),
                         function->line, function->end_line, .hash = function->hash};
    if (!file->line_graphs && is_duplicate(file, outcome, NULL))
        return (FunctionGraphs){0};
    Error error;
    FunctionGraphs graphs = {
        graph_build_shared(&worker->scratch, file->source, outcome->index, &worker->parser, &error),
        function->line};
    if (!graphs.graph)
        outcome->skipped = arena_string(&worker->results, error.message);
    else if (file->line_graphs)
        graphs.line_graph = line_graphs_get(file->line_graphs, outcome->index, graphs.graph);
    return graphs.graph && is_duplicate(file, outcome, graphs.line_graph) ? (FunctionGraphs){0}
                                                                          : graphs;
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
    FunctionGraphs *batch_graphs = ARENA_NEW(&worker->scratch, FunctionGraphs, count);
    FunctionResult *forecasts = ARENA_NEW(&worker->scratch, FunctionResult, count);
    for (size_t i = 0; i < count; i++) {
        batch_graphs[kept] = prepare(file, worker, &outcomes[i]);
        if (batch_graphs[kept].graph)
            forecasts[kept++] = outcomes[i].forecast;
    }
    forecast_functions(&worker->results, &worker->scratch, request->model, batch_graphs, kept,
                       file->task->level, request->workload_class, forecasts);
    for (size_t i = 0; i < count; i++)
        if (!outcomes[i].skipped && !outcomes[i].is_duplicate)
            outcomes[i].forecast = *forecasts++;
    if ((file->job->functions_done += count) % FUNCTIONS_A_STATUS < count)
        show_progress(file->job);
}

static void predict_functions(PredictJob *job, PredictWorker *worker, FileTask *task, Bytes text)
{
    Arena own = {0}, *arena = &worker->results;
    FileJob file = {job, task, worker->source, line_graphs_open(job, task, text, worker->source)};
    plan_batches(&own, arena, &file);
    parallel_share(file.ends.count, predict_batch, &file);
    for (size_t i = 0; i < file.outcomes.count; i++) {
        const FunctionResult *forecast = &file.outcomes.items[i].forecast;
        const char *reason = file.outcomes.items[i].skipped;
        if (reason)
            LIST_PUSH(arena, &task->result.skipped,
                      (Skipped){forecast->file, forecast->name, reason, forecast->line});
        else if (!file.outcomes.items[i].is_duplicate)
            LIST_PUSH(arena, &task->result.functions, *forecast);
    }
    if (file.line_graphs)
        line_graphs_close(arena, file.line_graphs, task);
    arena_free(&own);
}

static void add_included(PredictWorker *worker, FileTask *task, Bytes text)
{
    StringList unread = source_add_included(worker->source, text.bytes, text.size, &task->options);
    for (size_t i = 0; i < unread.count; i++)
        LIST_PUSH(&worker->results, &task->result.skipped,
                  (Skipped){included_name(&worker->results, unread.items[i],
                                          input_name(task->input->path)),
                            NULL, "an included file that is too large to read, or not text"});
}

static void drop_unwanted(FileTask *task)
{
    Skipped *skipped = task->result.skipped.items;
    size_t kept = 0;
    for (size_t i = 0; i < task->result.skipped.count; i++)
        if (is_wanted(task, skipped[i].file))
            skipped[kept++] = skipped[i];
    task->result.skipped.count = kept;
}

void predict_file(PredictJob *job, PredictWorker *worker, FileTask *task)
{
    Arena own = {0}, *arena = &worker->results;
    const Input *input = task->input;
    const char *file = input_name(input->path);
    const FileHook *hook = job->request->hook;
    Error error;
    Bytes text;
    worker->source = worker->source ? worker->source : source_create_for_steady_files();
    if (!input->problem && input_read(&own, input->path, &text, &error) &&
        source_read(worker->source, file, text.bytes, text.size, &task->options, &error)) {
        if (!file_task_is_header(task))
            add_included(worker, task, text);
        predict_functions(job, worker, task, text);
        if (hook)
            task->hook_compile_failed =
                !hook->run(hook->context,
                           &(PredictedFile){
                               arena, task->number, input->path,
                               !file_task_is_header(task) || (input->named && !task->has_includers),
                               text, worker->source, &task->command, &task->result, &task->saved},
                           (char *)hook->outputs + task->number * hook->output_size);
        drop_unwanted(task);
    } else if (input->named) {
        task->failure = (const Error *)arena_copy(arena, &error, sizeof error);
    } else {
        const char *reason = input->problem ? input->problem : arena_string(arena, error.message);
        LIST_PUSH(arena, &task->result.skipped, (Skipped){file, NULL, reason});
    }
    arena_free(&own);
    job->files_done++;
    show_progress(job);
}
