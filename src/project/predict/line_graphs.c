/* An entry of the cache has a sketch, or a mark for none, for each of the file's functions, and
 * then the texts of those that the reader missed. The program's size is left out of its key and put
 * in afresh, since any edit changes it. */
#include "project/predict/line_graphs.h"

#include "base/progress.h"
#include "base/stamp.h"
#include "code/compiled_unit.h"
#include "features/line_graph_io.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct FileSketches {
    const PredictJob *job;
    const Source *source;
    CompileRequest compile;
    pthread_mutex_t lock; /* of the rest */
    Arena arena;
    bool is_tried, is_worth_keeping;
    Witness witness;
    CompiledUnit translation;
    Sketcher *sketcher;  /* NULL unless it has been compiled */
    const char *refusal; /* the compiler's, or NULL */
    const Sketch **all;  /* [functions] */
    SkippedList missed;
    SavedCheck saved;
};

/* A header seldom compiles alone, and then has hardly any code. */
FileSketches *sketches_open(const PredictJob *job, const Part *part, Bytes text,
                            const Source *source)
{
    const PredictRequest *request = job->request;
    if (!request->compiler || part_is_header(part) ||
        arguments_target(&part->command.arguments).cpu ||
        !model_knows(request->model, BASIS_COMPILED, part->level))
        return NULL;
    FileSketches *sketches = heap_alloc(1, sizeof *sketches);
    *sketches = (FileSketches){job,
                               source,
                               {request->compiler, part->input->path, text, part->command.arguments,
                                .number = part->number, .verbose = request->verbose},
                               PTHREAD_MUTEX_INITIALIZER};
    sketches->all = ARENA_NEW(&sketches->arena, const Sketch *, source_function_count(source));
    sketches->saved = part->saved;
    return sketches;
}

/* Of the functions called `only`, or of all for NULL. Another build of perfcast has other keys. */
static Sha256 entry_key(const FileSketches *sketches, const char *only)
{
    Bytes text = sketches->compile.text;
    uint64_t numbers[] = {sketch_fingerprint(), file_stamp("/proc/self/exe")};
    Buffer facts = {0};
    buffer_format(&facts, PERFCAST_VERSION " %s %s %s\n", sketches->witness.digest.hex,
                  hash_sha256(text.bytes, text.size).hex, only ? only : "");
    buffer_append(&facts, numbers, sizeof numbers);
    for (size_t i = 0; i < source_function_count(sketches->source); i++)
        buffer_append(&facts, &(uint64_t){source_digest(sketches->source, i)}, sizeof(uint64_t));
    Sha256 key = hash_sha256(facts.bytes, facts.size);
    buffer_free(&facts);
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

static bool load(FileSketches *sketches, const char *only)
{
    Sha256 key = entry_key(sketches, only);
    Bytes rest;
    if (!cache_find(&sketches->arena, sketches->job->request->cache, &key, &rest))
        return false;
    size_t count = source_function_count(sketches->source);
    const Sketch **all = ARENA_NEW(&sketches->arena, const Sketch *, count);
    for (size_t i = 0; i < count; i++) {
        Sketch *sketch;
        if (!sketch_take(&sketches->arena, &rest, &sketch))
            return false;
        if (sketch)
            sketch->context[FACT_PROGRAM_SIZE] = context_program_size(sketches->job->program_bytes);
        all[i] = sketch;
    }
    sketches->all = all;
    sketches->missed = take_missed(&sketches->arena, rest);
    return true;
}

static void keep(const FileSketches *sketches)
{
    const PredictRequest *request = sketches->job->request;
    Buffer out = {0};
    for (size_t i = 0; i < source_function_count(sketches->source); i++)
        sketch_put(&out, sketches->all[i]);
    put_missed(&out, &sketches->missed);
    Sha256 key = entry_key(sketches, request->function);
    cache_keep(request->cache, &key, out.bytes, out.size);
    buffer_free(&out);
}

/* What the file showed of the saved run has an entry of its own, so a new run costs no sketches. */
static Sha256 checks_key(FileSketches *sketches)
{
    const char *facts =
        arena_format(&sketches->arena, "saved run " PERFCAST_VERSION " %s %" PRIx64 " %" PRIx64,
                     sketches->witness.digest.hex, saved_run_digest(sketches->saved.run),
                     file_stamp("/proc/self/exe"));
    return hash_sha256(facts, strlen(facts));
}

static bool load_checks(FileSketches *sketches)
{
    Sha256 key = checks_key(sketches);
    return cache_find(&sketches->arena, sketches->job->request->cache, &key,
                      &sketches->saved.checks);
}

static void keep_checks(FileSketches *sketches)
{
    Sha256 key = checks_key(sketches);
    Bytes checks = sketches->saved.checks;
    cache_keep(sketches->job->request->cache, &key, checks.bytes, checks.size);
}

static void load_or_compile(FileSketches *sketches)
{
    const PredictRequest *request = sketches->job->request;
    Arena *arena = &sketches->arena;
    CompileRequest *compile = &sketches->compile;
    Error error;
    if (request->cache && !compiled_unit_witness(arena, compile, &sketches->witness, &error)) {
        sketches->refusal = arena_string(arena, error_line(&error).text);
        return;
    }
    if (sketches->witness.inputs)
        compile->witness = &sketches->witness;
    bool is_loaded = compile->witness && (load(sketches, NULL) ||
                                          (request->function && load(sketches, request->function)));
    if (is_loaded && (!sketches->saved.run || load_checks(sketches))) {
        if (request->verbose)
            progress_note("%s: unchanged since it was last compiled", compile->path);
        return;
    }
    if (!compiled_unit_open(arena, compile, &sketches->translation, &error)) {
        sketches->refusal = arena_string(arena, error_line(&error).text);
        return;
    }
    bool holds = compile->witness && witness_holds(compile->witness);
    saved_check_fill(arena, &sketches->saved, &sketches->translation);
    if (holds && sketches->saved.checks.size > 0)
        keep_checks(sketches);
    if (is_loaded)
        return;
    sketches->is_worth_keeping = holds;
    EmittedFunctions emitted = compiled_unit_functions(arena, &sketches->translation);
    sketches->missed = included_missed(arena, &sketches->translation, &emitted, sketches->source);
    sketches->sketcher =
        sketcher_open(arena, &sketches->translation.compiled, sketches->job->program_bytes);
}

const Sketch *sketches_get(FileSketches *sketches, size_t index, const Graph *graph)
{
    pthread_mutex_lock(&sketches->lock);
    if (!sketches->is_tried)
        load_or_compile(sketches);
    sketches->is_tried = true;
    if (sketches->sketcher)
        sketches->all[index] = sketch_function(&sketches->arena, sketches->sketcher,
                                               source_function(sketches->source, index), graph);
    const Sketch *sketch = sketches->all[index];
    pthread_mutex_unlock(&sketches->lock);
    return sketch;
}

/* A file in which no function was found may still compile to some. */
void sketches_close(Arena *arena, FileSketches *sketches, Part *part)
{
    const char *only = sketches->job->request->function;
    if (!sketches->is_tried && !only)
        load_or_compile(sketches);
    if (sketches->is_worth_keeping && !part->stands_for)
        keep(sketches);
    Bytes checks = sketches->saved.checks;
    part->saved.checks = (Bytes){arena_copy(arena, checks.bytes, checks.size), checks.size};
    part->refusal = sketches->refusal ? arena_string(arena, sketches->refusal) : NULL;
    included_skip(arena, &sketches->missed, input_name(part->input->path), only, &part->result);
    compiled_unit_close(&sketches->translation);
    pthread_mutex_destroy(&sketches->lock);
    arena_free(&sketches->arena);
    free(sketches);
}
