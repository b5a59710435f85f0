/* Each file is one task with a result of its own; the results are joined in the order of the files,
 * so threads change nothing. */
#include "project/predict/predict.h"

#include "base/files/file.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "project/build_review.h"
#include "project/includers.h"
#include "project/predict/header_copies.h"
#include "project/predict/linked.h"
#include "project/predict/saved.h"
#include "project/predict/whole_program.h"
#include "project/project_dir.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_INCLUDERS_TRIED = 256 };

typedef struct {
    const PredictRequest *request;
    InputList inputs;
    size_t own_inputs;      /* the user's; the others only include some of those */
    StringList headers;     /* among them, that have such includers */
    const char *unfinished; /* one whose includers may be among the files that were not read */
    FileTask *tasks;
    BuildReview review;
} PredictRun;

static bool is_among(const InputList *inputs, const char *path)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (file_is_same(inputs->items[i].path, path))
            return true;
    return false;
}

/* The named files that have no entry, and the headers of folders that hold nothing else. */
static StringList list_unbuilt(Arena *arena, const PredictRun *job)
{
    const Input *inputs = job->inputs.items, *end = inputs + job->inputs.count;
    bool has_sources = false;
    for (const Input *input = inputs; input < end; input++)
        has_sources |= !input->named && !file_has_suffix(input->path, ".h");
    StringList unbuilt = {0};
    BuildCommand command;
    for (const Input *input = inputs; input < end; input++)
        if ((input->named || !has_sources) &&
            build_command(arena, &job->request->build, input->path, &command, &(Error){0}) &&
            command.choice.borrowed_from)
            LIST_PUSH(arena, &unbuilt, input->path);
    return unbuilt;
}

/* A file that the build only includes is forecast through the files that do. */
static void add_includers(Arena *arena, PredictRun *job)
{
    const Build *build = &job->request->build;
    job->own_inputs = job->inputs.count;
    StringList unbuilt = build->database ? list_unbuilt(arena, job) : (StringList){0};
    if (unbuilt.count == 0)
        return;
    StringList sources = build_sources(arena, build, &(StringList){0});
    IncluderSearch search = includers_find(arena, build, &unbuilt, &sources, MOST_INCLUDERS_TRIED);
    IncluderList includers = search.includers;
    job->headers = search.included;
    job->unfinished = search.unfinished;
    for (size_t i = 0; i < includers.count; i++)
        if (!is_among(&job->inputs, includers.items[i].path))
            LIST_PUSH(arena, &job->inputs, (Input){includers.items[i].path});
}

/* Finds the file's command, and from that its level and the options to read it with. */
static bool plan_file(Arena *arena, PredictRun *job, const char *path, FileTask *task, Error *error)
{
    const PredictRequest *request = job->request;
    BuildCommand *command = &task->command;
    if (!build_command(arena, &request->build, path, command, error))
        return false;
    build_review(arena, &job->review, input_name(path), command);
    if (request->verbose)
        build_show(&request->build, input_name(path), command);
    task->level = build_level(command);
    return build_source_options(arena, &command->arguments, job->review.compiler, &task->options,
                                error) ||
           error_place(error, database_path(request->build.database), command->choice.line);
}

/* On one thread, so that commands are shown in order. The user's own arguments are checked first,
 * so any later fault is the database's. */
static bool plan_files(Arena *arena, PredictRun *job, Error *error)
{
    if (!build_source_options(arena, &job->request->build.own, NULL, &(SourceOptions){0}, error))
        return false;
    for (size_t i = 0; i < job->inputs.count; i++) {
        Input *input = &job->inputs.items[i];
        FileTask *task = &job->tasks[i];
        *task = (FileTask){input, i, .wanted_files = i < job->own_inputs ? NULL : &job->headers};
        for (size_t j = 0; j < job->headers.count; j++)
            task->has_includers |= job->headers.items[j] == input->path;
        if (input->problem || plan_file(arena, job, input->path, task, error))
            continue;
        if (input->named)
            return false;
        input->problem = arena_string(arena, error_line(error).text);
    }
    return true;
}

static bool check_levels(const PredictRun *job, const Model *model, Error *error)
{
    for (const FileTask *task = job->tasks; task < job->tasks + job->inputs.count; task++)
        if (!task->input->problem && !model_check_level(model, task->level, error))
            return false;
    return true;
}

/* A project's own model serves if it can; otherwise the shipped one does, with a warning. */
static const Model *choose_model(Arena *arena, const PredictRun *job, const char *own_path,
                                 StringList *warnings, Error *error)
{
    const Model *own = own_path ? model_open(arena, own_path, error) : NULL;
    if (own && (check_levels(job, own, error) || error_place(error, own_path, 0)))
        return own;
    if (own_path)
        LIST_PUSH(arena, warnings,
                  arena_format(arena, "%s; using the shipped model", error_line(error).text));
    return model_open(arena, NULL, error);
}

typedef struct {
    FileTask *task;
    size_t size;
} QueuedFile;

typedef struct {
    PredictJob shared;
    QueuedFile *files;
} Queue;

static int largest_first(const void *left, const void *right)
{
    const QueuedFile *a = left, *b = right;
    if (a->size != b->size)
        return a->size < b->size ? 1 : -1;
    return (a->task > b->task) - (a->task < b->task);
}

static void predict_task(void *context, size_t item, int worker)
{
    Queue *queue = context;
    predict_file(&queue->shared, &queue->shared.workers[worker], queue->files[item].task);
}

/* No other thread can help with a compile, so the long ones start first. */
static void predict_files(Arena *arena, const PredictRun *job)
{
    const PredictRequest *request = job->request;
    size_t count = job->inputs.count, threads = (size_t)request->threads;
    Queue queue = {{request, request->compiler ? build_bytes(&request->build) : 0,
                    ARENA_NEW(arena, PredictWorker, threads), count,
                    .copies_lock = PTHREAD_MUTEX_INITIALIZER},
                   ARENA_NEW(arena, QueuedFile, count)};
    bool sorts = (request->compiler || request->hook) && threads > 1 && !request->verbose;
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        bool is_sized = sorts && stat(job->inputs.items[i].path, &status) == 0;
        queue.files[i] = (QueuedFile){&job->tasks[i], is_sized ? (size_t)status.st_size : 0};
    }
    qsort(queue.files, count, sizeof *queue.files, largest_first);
    parallel_for(count, request->threads, predict_task, &queue);
    progress_clear();
    arena_free(&queue.shared.copies_arena);
    for (PredictWorker *worker = queue.shared.workers; threads-- > 0; worker++) {
        arena_adopt(arena, &worker->results);
        arena_free(&worker->scratch);
        source_close(worker->source);
        graph_parser_close(&worker->parser);
    }
}

/* That of most functions, or of most files if there are no functions. */
static Level main_level(const PredictRun *job)
{
    size_t functions[LEVEL_COUNT] = {0}, files[LEVEL_COUNT] = {0};
    for (size_t i = 0; i < job->inputs.count; i++) {
        functions[job->tasks[i].level] += job->tasks[i].result.functions.count;
        files[job->tasks[i].level] += !job->inputs.items[i].problem;
    }
    const size_t *votes = functions[LEVEL_O0] || functions[LEVEL_O2] ? functions : files;
    return votes[LEVEL_O0] > votes[LEVEL_O2] ? LEVEL_O0 : LEVEL_O2;
}

static bool join_results(Arena *arena, const PredictRun *job, Result *result, Error *error)
{
    header_copies_choose(job->tasks, job->inputs.count);
    Level level = main_level(job);
    *result = (Result){job->request->model->cpu, level_name(level),
                       .learned_from = job->request->model->learned_from,
                       .is_adapted = job->request->model->is_adapted,
                       .workload_class = job->request->workload_class};
    for (const FileTask *task = job->tasks; task < job->tasks + job->inputs.count; task++) {
        if (task->failure) {
            *error = *task->failure;
            return false;
        }
        for (size_t i = 0; i < task->result.functions.count; i++) {
            FunctionResult function = task->result.functions.items[i];
            function.level = task->level == level ? NULL : level_name(task->level);
            LIST_PUSH(arena, &result->functions, function);
        }
        for (size_t i = 0; i < task->result.skipped.count; i++)
            LIST_PUSH(arena, &result->skipped, task->result.skipped.items[i]);
    }
    return true;
}

static bool names_a_function(const Result *result)
{
    for (size_t i = 0; i < result->skipped.count; i++)
        if (result->skipped.items[i].name)
            return true;
    return result->functions.count > 0;
}

static void warn_of_levels(Arena *arena, const PredictRun *job, StringList *warnings)
{
    bool optimized = false, unoptimized = false;
    for (const FileTask *task = job->tasks; task < job->tasks + job->inputs.count; task++) {
        const char *level = task->command.arguments.level;
        if (task->result.functions.count == 0)
            continue;
        optimized |= task->level == LEVEL_O2;
        unoptimized |= task->level == LEVEL_O0;
        if (task->level == LEVEL_O2 && strcmp(level, "2") != 0 && !job->request->hook)
            strings_add_once(
                arena, warnings,
                arena_format(arena, "there is no model for -O%s; this forecast is for -O2", level));
    }
    if (unoptimized && !optimized && !job->request->build.own.level)
        LIST_PUSH(arena, warnings,
                  "the build does not optimize this code, so the forecast is for -O0; pass -O2 "
                  "for a release build's");
}

/* Headers hardly ever have an entry, so only those that the user named are worth a word. */
static void warn_of_borrowing(Arena *arena, const PredictRun *job, StringList *warnings)
{
    size_t count = 0, first = 0;
    for (size_t i = 0; i < job->inputs.count; i++) {
        const Input *input = &job->inputs.items[i];
        if (job->tasks[i].command.choice.borrowed_from && !job->tasks[i].has_includers &&
            (input->named || !file_has_suffix(input->path, ".h")) && count++ == 0)
            first = i;
    }
    if (count == 0)
        return;
    const char *others =
        count > 1 ? arena_format(arena, "; --verbose shows %zu more like it", count - 1) : "";
    LIST_PUSH(arena, warnings,
              arena_format(arena, "%s has no entry in %s, and borrows that of %s%s",
                           input_name(job->inputs.items[first].path),
                           database_path(job->request->build.database),
                           job->tasks[first].command.choice.borrowed_from, others));
}

static void warn_of_compile_errors(Arena *arena, const PredictRun *job, Result *result,
                                   StringList *warnings)
{
    const FileTask *first = NULL;
    size_t count = 0;
    for (const FileTask *task = job->tasks; task < job->tasks + job->inputs.count; task++)
        if (task->compile_error && task->result.functions.count > 0 && count++ == 0)
            first = task;
    if (!first)
        return;
    const char *text =
        arena_format(arena, "%s%s not compile, so the forecast there is from source: %s",
                     input_name(first->input->path),
                     count > 1 ? arena_format(arena, " and %zu more do", count - 1) : " does",
                     first->compile_error);
    LIST_PUSH(arena, warnings, text);
    warnings_add(arena, &result->warnings, WARNING_NOT_COMPILED, "%s.", text);
}

static void warn_of_build(Arena *arena, const PredictRun *job, Result *result, StringList *warnings)
{
    build_review_warn(arena, &job->review, &result->warnings);
    if (job->unfinished)
        warnings_add(arena, &result->warnings, WARNING_NOT_COMPILED,
                     "Only %d of the build's files were searched, and none of them compiles some "
                     "functions of %s. Name the C file that does.",
                     MOST_INCLUDERS_TRIED, job->unfinished);
    for (size_t i = 0; i < result->warnings.count; i++)
        LIST_PUSH(arena, warnings, result->warnings.items[i].message);
}

bool project_predict_linked(Arena *arena, const PredictRequest *asked, Result *result,
                            StringList *warnings, Error *error)
{
    PredictRequest settled = *asked, *request = &settled;
    const char *own = project_dir_model(arena, project_dir_find(arena, request->paths.items[0]));
    if (request->build.database)
        return error_at(error, request->paths.items[0], 0, "is linked already, and takes no -p");
    if (!request->model)
        request->model = choose_model(arena, &(PredictRun){request}, own, warnings, error);
    return request->model && predict_linked(arena, request, result, warnings, error);
}

/* A sequel's compiler serves the forecast too, if that is of the whole program. */
static void read_whole_program(Arena *arena, PredictRequest *request, size_t input_count,
                               StringList *warnings)
{
    PredictRequest compiling = *request;
    compiling.compiler = request->hook ? request->hook->compiler : request->compiler;
    request->program = whole_program_read(arena, &compiling, input_count, warnings);
    request->compiler = request->program ? compiling.compiler : request->compiler;
    if (request->hook)
        request->hook->program = request->program;
}

bool project_predict(Arena *arena, const PredictRequest *asked, Result *result,
                     StringList *warnings, Error *error)
{
    PredictRequest settled = *asked, *request = &settled;
    PredictRun job = {request,
                      .review = {request->hook ? request->hook->compiler : request->compiler}};
    if (!inputs_find(arena, &request->paths, &job.inputs, error))
        return false;
    add_includers(arena, &job);
    job.tasks = ARENA_NEW(arena, FileTask, job.inputs.count);
    if (!plan_files(arena, &job, error))
        return false;
    const char *project_dir = project_dir_find(arena, request->paths.items[0]);
    if (!request->model)
        request->model =
            choose_model(arena, &job, project_dir_model(arena, project_dir), warnings, error);
    if (!request->model || !check_levels(&job, request->model, error))
        return false;
    if (request->hook) {
        request->hook->count = job.inputs.count;
        request->hook->outputs = arena_alloc(arena, job.inputs.count, request->hook->output_size);
    }
    const SavedRun *run =
        predict_open_saved_run(arena, project_dir, job.tasks, job.inputs.count, warnings);
    read_whole_program(arena, request, job.inputs.count, warnings);
    predict_files(arena, &job);

    if (!join_results(arena, &job, result, error))
        return false;
    if (request->function && !names_a_function(result)) {
        error_set(error, "no function named '%s' is defined there", request->function);
        return error_hint(error, "leave out --function to list them all");
    }
    warn_of_build(arena, &job, result, warnings);
    warn_of_levels(arena, &job, warnings);
    warn_of_borrowing(arena, &job, warnings);
    if (!request->hook)
        warn_of_compile_errors(arena, &job, result, warnings);
    predict_add_saved_run(arena, run, &request->build, job.tasks, job.inputs.count, result,
                          warnings);
    return true;
}
