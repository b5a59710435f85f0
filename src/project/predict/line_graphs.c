/* An entry of the cache has the line graphs of the file's functions, and then the texts of the
 * functions that the reader missed. The program's size is left out of its key and put in afresh,
 * since any edit changes it, and so is each function's place in the whole program. */
#include "project/predict/line_graphs.h"

#include "base/files/stamp.h"
#include "base/progress.h"
#include "code/compiled_unit.h"
#include "features/line_graph_cache.h"
#include "project/predict/whole_program.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct FileLineGraphs {
    const PredictJob *job;
    const Source *source;
    CompileRequest compile;
    pthread_mutex_t lock; /* of the rest */
    Arena arena;
    bool is_tried, is_worth_keeping;
    CompileKey compile_key;
    CompiledUnit unit;
    LineGraphBuilder *builder; /* NULL unless it has been compiled */
    const char *compile_error; /* the compiler's, or NULL */
    const LineGraph **all;     /* [functions] */
    SkippedList missed;
    SavedCheck saved;
    ProgramPlace place;
};

/* A header seldom compiles alone, and then has hardly any code. */
FileLineGraphs *line_graphs_open(const PredictJob *job, const FileTask *task, Bytes text,
                                 const Source *source)
{
    const PredictRequest *request = job->request;
    if (!request->compiler || file_task_is_header(task) ||
        arguments_target(&task->command.arguments).cpu ||
        !model_knows(request->model, BASIS_COMPILED, task->level))
        return NULL;
    FileLineGraphs *line_graphs = heap_alloc(1, sizeof *line_graphs);
    *line_graphs =
        (FileLineGraphs){job,
                         source,
                         {request->compiler, task->input->path, text, task->command.arguments,
                          .number = task->number, .verbose = request->verbose},
                         PTHREAD_MUTEX_INITIALIZER};
    line_graphs->all =
        ARENA_NEW(&line_graphs->arena, const LineGraph *, source_function_count(source));
    line_graphs->saved = task->saved;
    return line_graphs;
}

/* Of the functions called `only`, or of all for NULL. */
static Sha256 entry_key(const FileLineGraphs *line_graphs, const char *only)
{
    Bytes text = line_graphs->compile.text;
    Buffer identity = {0};
    buffer_format(&identity, "%s %s %s\n", line_graphs->compile_key.digest.hex,
                  hash_sha256(text.bytes, text.size).hex, only ? only : "");
    for (size_t i = 0; i < source_function_count(line_graphs->source); i++)
        buffer_append(&identity, &(uint64_t){source_digest(line_graphs->source, i)},
                      sizeof(uint64_t));
    Sha256 key = line_graph_cache_key(model_needs(line_graphs->job->request->model), &identity);
    buffer_free(&identity);
    return key;
}

static void put_missed(Buffer *out, const SkippedList *missed)
{
    for (const Skipped *each = missed->items; each < missed->items + missed->count; each++)
        buffer_format(out, "%s%c%s%c%s%c%d%c", each->file ? each->file : "", 0, each->name, 0,
                      each->reason, 0, each->line, 0);
}

static SkippedList take_missed(Arena *arena, Bytes rest)
{
    SkippedList missed = {0};
    const char *texts[4];
    size_t count = 0;
    for (size_t at = 0; at < rest.size; at += strlen(rest.bytes + at) + 1) {
        texts[count++ % COUNT_OF(texts)] = rest.bytes + at;
        if (count % COUNT_OF(texts) == 0)
            LIST_PUSH(arena, &missed,
                      (Skipped){*texts[0] ? texts[0] : NULL, texts[1], texts[2],
                                (int)strtol(texts[3], NULL, 10)});
    }
    return missed;
}

static bool load(FileLineGraphs *line_graphs, const char *only)
{
    Sha256 key = entry_key(line_graphs, only);
    LineGraphEntry entry;
    if (!line_graph_cache_find(&line_graphs->arena, line_graphs->job->request->cache, &key,
                               source_function_count(line_graphs->source), &entry))
        return false;
    for (size_t i = 0; i < entry.count; i++)
        if (entry.graphs[i])
            entry.graphs[i]->context[CONTEXT_PROGRAM_SIZE] =
                context_program_size(line_graphs->job->program_bytes);
    line_graphs->all = entry.graphs;
    line_graphs->missed = take_missed(&line_graphs->arena, entry.extra);
    return true;
}

static void keep(const FileLineGraphs *line_graphs)
{
    const PredictRequest *request = line_graphs->job->request;
    Buffer missed = {0};
    put_missed(&missed, &line_graphs->missed);
    Sha256 key = entry_key(line_graphs, request->function);
    LineGraphEntry entry = {
        line_graphs->all, source_function_count(line_graphs->source), {missed.bytes, missed.size}};
    line_graph_cache_store(request->cache, &key, &entry);
    buffer_free(&missed);
}

/* What the file showed of the saved run has an entry of its own, so a new run costs no line graphs.
 */
static Sha256 checks_key(FileLineGraphs *line_graphs)
{
    const char *facts =
        arena_format(&line_graphs->arena, "saved run " PERFCAST_VERSION " %s %" PRIx64 " %" PRIx64,
                     line_graphs->compile_key.digest.hex, saved_run_digest(line_graphs->saved.run),
                     file_stamp("/proc/self/exe"));
    return hash_sha256(facts, strlen(facts));
}

static bool load_checks(FileLineGraphs *line_graphs)
{
    Sha256 key = checks_key(line_graphs);
    return disk_cache_find(&line_graphs->arena, line_graphs->job->request->cache, &key,
                           &line_graphs->saved.checks);
}

static void keep_checks(FileLineGraphs *line_graphs)
{
    Sha256 key = checks_key(line_graphs);
    Bytes checks = line_graphs->saved.checks;
    disk_cache_store(line_graphs->job->request->cache, &key, checks.bytes, checks.size);
}

static void load_or_compile(FileLineGraphs *line_graphs)
{
    const PredictRequest *request = line_graphs->job->request;
    Arena *arena = &line_graphs->arena;
    CompileRequest *compile = &line_graphs->compile;
    Error error;
    if (request->cache && !compiled_unit_key(arena, compile, &line_graphs->compile_key, &error)) {
        line_graphs->compile_error = arena_string(arena, error_line(&error).text);
        return;
    }
    if (line_graphs->compile_key.inputs)
        compile->compile_key = &line_graphs->compile_key;
    line_graphs->place = whole_program_find(request->program, compile);
    bool is_loaded =
        compile->compile_key &&
        (load(line_graphs, NULL) || (request->function && load(line_graphs, request->function)));
    if (is_loaded && (!line_graphs->saved.run || load_checks(line_graphs))) {
        if (request->verbose)
            progress_note("%s: unchanged since it was last compiled", compile->path);
        return;
    }
    if (!compiled_unit_open(arena, compile, &line_graphs->unit, &error)) {
        line_graphs->compile_error = arena_string(arena, error_line(&error).text);
        return;
    }
    bool holds =
        compile->compile_key && (compile->kept_as || compile_key_is_valid(compile->compile_key));
    saved_check_fill(arena, &line_graphs->saved, &line_graphs->unit);
    if (holds && line_graphs->saved.checks.size > 0)
        keep_checks(line_graphs);
    if (is_loaded)
        return;
    line_graphs->is_worth_keeping = holds;
    EmittedFunctions emitted = compiled_unit_functions(arena, &line_graphs->unit);
    line_graphs->missed = included_missed(arena, &line_graphs->unit, &emitted, line_graphs->source);
    line_graphs->builder =
        line_graph_builder_open(arena, &line_graphs->unit.compiled, model_needs(request->model),
                                line_graphs->job->program_bytes);
}

const LineGraph *line_graphs_get(FileLineGraphs *line_graphs, size_t index, const Graph *graph)
{
    pthread_mutex_lock(&line_graphs->lock);
    if (!line_graphs->is_tried)
        load_or_compile(line_graphs);
    line_graphs->is_tried = true;
    if (line_graphs->builder)
        line_graphs->all[index] =
            line_graph_build(&line_graphs->arena, line_graphs->builder,
                             source_function(line_graphs->source, index), graph);
    const LineGraph *line_graph =
        whole_program_place(&line_graphs->arena, line_graphs->place, line_graphs->all[index]);
    pthread_mutex_unlock(&line_graphs->lock);
    return line_graph;
}

/* A file in which no function was found may still compile to some. */
void line_graphs_close(Arena *arena, FileLineGraphs *line_graphs, FileTask *task)
{
    const char *only = line_graphs->job->request->function;
    if (!line_graphs->is_tried && !only)
        load_or_compile(line_graphs);
    if (line_graphs->is_worth_keeping && !task->wanted_files)
        keep(line_graphs);
    Bytes checks = line_graphs->saved.checks;
    task->saved.checks = (Bytes){arena_copy(arena, checks.bytes, checks.size), checks.size};
    task->compile_error =
        line_graphs->compile_error ? arena_string(arena, line_graphs->compile_error) : NULL;
    included_skip(arena, &line_graphs->missed, input_name(task->input->path), only, &task->result);
    compiled_unit_close(&line_graphs->unit);
    pthread_mutex_destroy(&line_graphs->lock);
    arena_free(&line_graphs->arena);
    free(line_graphs);
}
