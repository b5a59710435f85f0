/* Each file's summary comes from the cache, or else from a compile whose object is then kept for
 * the file's own forecast. */
#include "project/predict/whole_program.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "features/line_graph_cache.h"
#include "features/program/program_arguments.h"

#include <stdatomic.h>
#include <string.h>

/* A build of up to so many bytes of C is read whole for the sake of any of its files. */
static const double small_build = 2e6;

typedef struct {
    const char *path;
    Sha256 text, compile; /* the second is empty without a cache */
    const char *kept_as;  /* or NULL */
    UnitSummary summary;
    bool is_read;
    size_t unit;
} ProgramFile;

struct WholeProgram {
    ProgramFile *files;
    Map by_path; /* resolved */
    const ProgramFlow *flow;
    const PassedValues *parameters;
};

typedef struct {
    const PredictRequest *request;
    ProgramFile *files;
    size_t count, first_number;
    Arena *arenas; /* one a worker */
    atomic_size_t done;
} ProgramJob;

static Sha256 summary_key(const PredictRequest *request, const ProgramFile *file)
{
    Buffer identity = {0};
    buffer_format(&identity, "summary %s %s", file->compile.hex, file->text.hex);
    Sha256 key = line_graph_cache_key(model_needs(request->model), &identity);
    buffer_free(&identity);
    return key;
}

static void compile_file(Arena *arena, Arena *scratch, const PredictRequest *request,
                         CompileRequest compile, ProgramFile *file)
{
    CompiledUnit unit;
    compile.kept_as = arena_format(arena, "kept-%zu", compile.number);
    file->is_read = compiled_unit_open(scratch, &compile, &unit, &(Error){0});
    if (file->is_read) {
        PlacedInstructions instructions = instructions_list(scratch, &unit.compiled);
        PredictedFacts facts =
            fact_networks_predict(scratch, &request->model->facts, &instructions);
        file->summary = unit_summary_make(arena, &instructions, &facts);
    }
    compiled_unit_close(&unit);
    if (!file->is_read || (compile.compile_key && !compile_key_is_valid(compile.compile_key)))
        return;
    file->kept_as = compile.kept_as;
    if (!compile.compile_key)
        return;
    Buffer bytes = {0};
    Sha256 key = summary_key(request, file);
    unit_summary_put(&bytes, &file->summary);
    disk_cache_store(request->cache, &key, bytes.bytes, bytes.size);
    buffer_free(&bytes);
}

/* What is wrong with a file is for its own forecast to tell. */
static void read_file(Arena *arena, Arena *scratch, const ProgramJob *job, size_t item)
{
    const PredictRequest *request = job->request;
    ProgramFile *file = &job->files[item];
    Error ignored;
    BuildCommand command;
    CompileKey compile_key = {0};
    CompileRequest compile = {request->compiler, file->path, .number = job->first_number + item,
                              .wants_remarks = request->hook != NULL, .verbose = request->verbose};
    if (!build_command(scratch, &request->build, file->path, &command, &ignored) ||
        !file_read(scratch, file->path, LARGEST_SOURCE, &compile.text, &ignored))
        return;
    compile.arguments = command.arguments;
    file->text = hash_sha256(compile.text.bytes, compile.text.size);
    if (request->cache && !compiled_unit_key(scratch, &compile, &compile_key, &ignored))
        return;
    if (compile_key.inputs) {
        Bytes cached;
        file->compile = compile_key.digest;
        compile.compile_key = &compile_key;
        Sha256 key = summary_key(request, file);
        file->is_read = disk_cache_find(arena, request->cache, &key, &cached) &&
                        unit_summary_take(cached, &file->summary);
    }
    if (!file->is_read)
        compile_file(arena, scratch, request, compile, file);
}

static void read_task(void *context, size_t item, int worker)
{
    ProgramJob *job = context;
    Arena scratch = {0};
    read_file(&job->arenas[worker], &scratch, job, item);
    arena_free(&scratch);
    progress_status("read %zu of the build's %zu files", ++job->done, job->count);
}

static const WholeProgram *join_files(Arena *arena, const ProgramJob *job)
{
    WholeProgram *program = ARENA_NEW(arena, WholeProgram, 1);
    LIST(UnitSummary) units = {0};
    program->files = job->files;
    for (size_t i = 0; i < job->count; i++) {
        const char *path = file_resolve(arena, job->files[i].path);
        if (!job->files[i].is_read || !path ||
            *map_slot(arena, &program->by_path, path, strlen(path), i) != i)
            continue;
        job->files[i].unit = units.count;
        LIST_PUSH(arena, &units, job->files[i].summary);
    }
    bool is_closed = database_has_only_c(job->request->build.database);
    for (size_t i = 0; i < job->count; i++)
        is_closed &= job->files[i].is_read;
    program->flow = program_flow_solve(arena, units.items, units.count, true);
    program->parameters =
        program_arguments_solve(arena, program_flow_graph(program->flow), is_closed);
    return program;
}

ForecastScope forecast_scope_named(const char *name)
{
    return strcmp(name, "program") == 0 ? SCOPE_PROGRAM
           : strcmp(name, "file") == 0  ? SCOPE_FILE
                                        : SCOPE_AUTO;
}

const WholeProgram *whole_program_read(Arena *arena, const PredictRequest *request,
                                       size_t input_count, StringList *warnings)
{
    if (request->scope == SCOPE_FILE || !request->build.database || !request->compiler ||
        request->model->facts.members == 0 || request->model->bases[BASIS_COMPILED].members == 0)
        return NULL;
    StringList paths = build_sources(arena, &request->build, &(StringList){0});
    if (request->scope != SCOPE_PROGRAM && 2 * input_count < paths.count &&
        build_bytes(&request->build) > small_build) {
        LIST_PUSH(arena, warnings,
                  arena_format(arena,
                               "each file is taken alone; --scope program also compiles the rest "
                               "of the build's %zu files",
                               paths.count));
        return NULL;
    }
    ProgramJob job = {request, ARENA_NEW(arena, ProgramFile, paths.count), paths.count, input_count,
                      ARENA_NEW(arena, Arena, (size_t)request->threads)};
    for (size_t i = 0; i < paths.count; i++)
        job.files[i].path = paths.items[i];
    parallel_for(job.count, request->threads, read_task, &job);
    for (int i = 0; i < request->threads; i++)
        arena_adopt(arena, &job.arenas[i]);
    return join_files(arena, &job);
}

ProgramPlace whole_program_find(const WholeProgram *program, CompileRequest *compile)
{
    Arena scratch = {0};
    const char *path = program ? file_resolve(&scratch, compile->path) : NULL;
    size_t index;
    bool is_listed = path && map_find(&program->by_path, path, strlen(path), &index);
    arena_free(&scratch);
    const ProgramFile *file = is_listed ? &program->files[index] : NULL;
    if (!file ||
        strcmp(file->text.hex, hash_sha256(compile->text.bytes, compile->text.size).hex) != 0)
        return (ProgramPlace){0};
    /* A file that is named otherwise than in the build has another key, and other remarks. */
    if (strcmp(file->path, compile->path) == 0 &&
        (!compile->compile_key || strcmp(file->compile.hex, compile->compile_key->digest.hex) == 0))
        compile->kept_as = file->kept_as;
    const ProgramGraph *graph = program_flow_graph(program->flow);
    return (ProgramPlace){program->flow, file->unit, file->summary.functions.count,
                          program->parameters + graph->firsts[file->unit]};
}

/* A header may have changed since the program was read, and the file's functions with it. */
const LineGraph *whole_program_place(Arena *arena, ProgramPlace place, const LineGraph *alone)
{
    if (!place.flow || !alone)
        return alone;
    for (size_t i = 0; i < alone->pieces.count; i++)
        if (alone->pieces.items[i].host >= place.function_count)
            return alone;
    LineGraph *placed = ARENA_NEW(arena, LineGraph, 1);
    *placed = *alone;
    placed->context = (float *)arena_copy(arena, alone->context, GRAPH_FEATURES * sizeof(float));
    line_graph_place(placed, place.flow, place.unit);
    return placed;
}
