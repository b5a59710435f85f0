/* Each file is one task with a result of its own; the results are joined in the order of the files,
 * so threads change nothing. */
#include "project/predict.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "forecast/forecast.h"
#include "project/inputs.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    Arena results, scratch;
} Worker;

typedef struct {
    BuildCommand command;
    Level level;
    SourceOptions options;
    Result result;
    const Error *failure; /* of a file that the user named */
} Part;

typedef struct {
    const PredictRequest *request;
    InputList inputs;
    Part *parts;
    Worker *workers;
    atomic_size_t done;
} Job;

static void predict_function(const PredictRequest *request, Worker *worker, const char *file,
                             Source *source, size_t index, Part *part)
{
    Result *result = &part->result;
    const SourceFunction *function = source_function(source, index);
    if (request->function && strcmp(function->name, request->function) != 0)
        return;
    Arena *arena = &worker->results;
    const char *name = arena_string(arena, function->name);
    arena_reset(&worker->scratch);
    Error error;
    const Graph *graph = graph_build(&worker->scratch, source, index, &error);
    if (!graph) {
        LIST_PUSH(arena, &result->skipped,
                  (Skipped){file, name, arena_string(arena, error.message), function->line});
        return;
    }
    FunctionResult forecast = {file, name, function->line, function->end_line};
    forecast_function(arena, &worker->scratch, request->model, graph, part->level, &forecast);
    LIST_PUSH(arena, &result->functions, forecast);
}

static bool read_options(Arena *arena, const CompileArguments *arguments, SourceOptions *options,
                         Error *error)
{
    StringList words = arguments_list(arena, arguments);
    return source_options_parse(arena, words.items, words.count, options, error);
}

/* Finds the file's command, and from that its level and the options to read it with. */
static bool plan_file(Arena *arena, const PredictRequest *request, const char *path, Part *part,
                      Error *error)
{
    BuildCommand *command = &part->command;
    if (!build_command(arena, &request->build, path, command, error))
        return false;
    if (request->verbose)
        build_show(&request->build, input_name(path), command);
    part->level = arguments_optimize(&command->arguments) ? LEVEL_O2 : LEVEL_O0;
    return read_options(arena, &command->arguments, &part->options, error) ||
           error_place(error, database_path(request->build.database), command->choice.line);
}

/* On one thread, so that commands are shown in order. The user's own arguments are checked first,
 * so any later fault is the database's. */
static bool plan_files(Arena *arena, Job *job, Error *error)
{
    if (!read_options(arena, &job->request->build.own, &(SourceOptions){0}, error))
        return false;
    for (size_t i = 0; i < job->inputs.count; i++) {
        Input *input = &job->inputs.items[i];
        Part *part = &job->parts[i];
        if (input->problem)
            continue;
        if (plan_file(arena, job->request, input->path, part, error)) {
            if (!model_check_level(job->request->model, part->level, error))
                return false;
        } else if (input->named) {
            return false;
        } else {
            input->problem = arena_string(arena, error_line(error).text);
        }
    }
    return true;
}

static void predict_file(void *context, size_t item, int worker_index)
{
    Job *job = context;
    Worker *worker = &job->workers[worker_index];
    Arena *arena = &worker->results;
    const Input *input = &job->inputs.items[item];
    Part *part = &job->parts[item];
    const char *file = input_name(input->path);

    Error error;
    Arena contents = {0};
    Bytes text;
    Source *source = input->problem || !input_read(&contents, input->path, &text, &error)
                         ? NULL
                         : source_parse(file, text.bytes, text.size, &part->options, &error);
    const FileSequel *sequel = job->request->sequel;
    if (source) {
        for (size_t i = 0; i < source_function_count(source); i++)
            predict_function(job->request, worker, file, source, i, part);
        source_close(source);
        if (sequel)
            sequel->run(sequel->context,
                        &(PredictedFile){arena, item, input->path, input->named, text,
                                         &part->command, &part->result},
                        (char *)sequel->asides + item * sequel->aside_size);
    } else if (input->named) {
        part->failure = (const Error *)arena_copy(arena, &error, sizeof error);
    } else {
        const char *reason = input->problem ? input->problem : arena_string(arena, error.message);
        LIST_PUSH(arena, &part->result.skipped, (Skipped){file, NULL, reason});
    }
    arena_free(&contents);
    progress_status("forecast %zu of %zu files", ++job->done, job->inputs.count);
}

/* That of most functions, or of most files if there are no functions. */
static Level main_level(const Job *job)
{
    size_t functions[LEVEL_COUNT] = {0}, files[LEVEL_COUNT] = {0};
    for (size_t i = 0; i < job->inputs.count; i++) {
        functions[job->parts[i].level] += job->parts[i].result.functions.count;
        files[job->parts[i].level] += !job->inputs.items[i].problem;
    }
    const size_t *votes = functions[LEVEL_O0] || functions[LEVEL_O2] ? functions : files;
    return votes[LEVEL_O0] > votes[LEVEL_O2] ? LEVEL_O0 : LEVEL_O2;
}

static bool join_parts(Arena *arena, const Job *job, Result *result, Error *error)
{
    Level level = main_level(job);
    *result = (Result){job->request->model->cpu, level_name(level),
                       .learned_from = job->request->model->learned_from};
    for (const Part *part = job->parts; part < job->parts + job->inputs.count; part++) {
        if (part->failure) {
            *error = *part->failure;
            return false;
        }
        for (size_t i = 0; i < part->result.functions.count; i++) {
            FunctionResult function = part->result.functions.items[i];
            function.level = part->level == level ? NULL : level_name(part->level);
            LIST_PUSH(arena, &result->functions, function);
        }
        for (size_t i = 0; i < part->result.skipped.count; i++)
            LIST_PUSH(arena, &result->skipped, part->result.skipped.items[i]);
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

static void warn_once(Arena *arena, StringList *warnings, const char *warning)
{
    for (size_t i = 0; i < warnings->count; i++)
        if (strcmp(warnings->items[i], warning) == 0)
            return;
    LIST_PUSH(arena, warnings, warning);
}

static void warn_of_levels(Arena *arena, const Job *job, StringList *warnings)
{
    bool optimized = false, unoptimized = false;
    for (const Part *part = job->parts; part < job->parts + job->inputs.count; part++) {
        const char *level = part->command.arguments.level;
        if (part->result.functions.count == 0)
            continue;
        optimized |= part->level == LEVEL_O2;
        unoptimized |= part->level == LEVEL_O0;
        if (part->level == LEVEL_O2 && strcmp(level, "2") != 0)
            warn_once(
                arena, warnings,
                arena_format(arena, "there is no model for -O%s; this forecast is for -O2", level));
    }
    if (unoptimized && !optimized && !job->request->build.own.level)
        LIST_PUSH(arena, warnings,
                  "the build does not optimize this code, so the forecast is for -O0; pass -O2 "
                  "for a release build's");
}

/* Headers hardly ever have an entry, so only those that the user named are worth a word. */
static void warn_of_borrowing(Arena *arena, const Job *job, StringList *warnings)
{
    size_t count = 0, first = 0;
    for (size_t i = 0; i < job->inputs.count; i++) {
        const Input *input = &job->inputs.items[i];
        if (job->parts[i].command.choice.lender &&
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
                           job->parts[first].command.choice.lender, others));
}

bool project_predict(Arena *arena, const PredictRequest *request, Result *result,
                     StringList *warnings, Error *error)
{
    Job job = {request};
    if (!inputs_find(arena, &request->paths, &job.inputs, error))
        return false;
    job.parts = ARENA_NEW(arena, Part, job.inputs.count);
    if (!plan_files(arena, &job, error))
        return false;
    if (request->sequel) {
        request->sequel->count = job.inputs.count;
        request->sequel->asides = arena_alloc(arena, job.inputs.count, request->sequel->aside_size);
    }
    job.workers = ARENA_NEW(arena, Worker, (size_t)request->threads);
    parallel_for(job.inputs.count, request->threads, predict_file, &job);
    progress_clear();
    for (int i = 0; i < request->threads; i++) {
        arena_adopt(arena, &job.workers[i].results);
        arena_free(&job.workers[i].scratch);
    }

    if (!join_parts(arena, &job, result, error))
        return false;
    if (request->function && !names_a_function(result)) {
        error_set(error, "no function named '%s' is defined there", request->function);
        return error_hint(error, "leave out --function to list them all");
    }
    warn_of_levels(arena, &job, warnings);
    warn_of_borrowing(arena, &job, warnings);
    return true;
}
