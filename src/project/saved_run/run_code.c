#include "project/saved_run/run_code.h"

#include "base/progress.h"
#include "project/saved_run/run_inputs.h"
#include "records/json.h"
#include "source/source.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

uint64_t modification_time(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0
               ? (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec
               : 0;
}

/* ---- Noting ---- */

typedef struct {
    Arena *arena;
    Map context_hashes; /* by file */
    /* By definition_key: */
    Map hashes;    /* from the source */
    Map functions; /* of the run */
    FunctionCode *code;
    json_t *idle; /* by file */
} CodeRecorder;

static json_t *numbers_to_json(const uint64_t *numbers, size_t count);

static const char *definition_key(Arena *arena, const char *file, const char *name, int line)
{
    return arena_format(arena, "%d %s %s", line, name, file);
}

static bool find_place(const CodeRecorder *recorder, const Map *map, const CodePlace *place,
                       size_t *value)
{
    const char *key =
        definition_key(recorder->arena, place->file, place->function, place->function_line);
    return map_find(map, key, strlen(key), value);
}

/* Returns its frame. */
static uint64_t read_source(CodeRecorder *recorder, const char *file)
{
    Arena *arena = recorder->arena;
    size_t context_hash;
    if (map_find(&recorder->context_hashes, file, strlen(file), &context_hash))
        return context_hash;
    Source *source = source_open(file, &(SourceOptions){0}, &(Error){0});
    CodeNumbers idle = {0};
    for (size_t i = 0; source && i < source_function_count(source); i++) {
        const SourceFunction *own = source_function(source, i);
        const char *key = definition_key(arena, file, own->name, own->line);
        map_slot(arena, &recorder->hashes, key, strlen(key), own->hash);
        if (!map_find(&recorder->functions, key, strlen(key), NULL))
            LIST_PUSH(arena, &idle, own->hash);
    }
    if (idle.count > 0)
        json_object_set_new(recorder->idle, file, numbers_to_json(idle.items, idle.count));
    context_hash = source ? source_context_hash(source) : 0;
    source_close(source);
    return *map_slot(arena, &recorder->context_hashes, file, strlen(file), context_hash);
}

/* A source that is newer than the program may no longer be what ran. */
static void note_sources(CodeRecorder *recorder, Result *run)
{
    const char *edited = NULL;
    for (size_t i = 0; i < run->functions.count; i++) {
        const FunctionResult *function = &run->functions.items[i];
        const char *key =
            definition_key(recorder->arena, function->file, function->name, function->line);
        map_slot(recorder->arena, &recorder->functions, key, strlen(key), i);
    }
    for (size_t i = 0; i < run->functions.count; i++) {
        FunctionResult *function = &run->functions.items[i];
        const char *key =
            definition_key(recorder->arena, function->file, function->name, function->line);
        if (!function->object)
            continue;
        if (file_is_newer(function->file, function->object))
            edited = function->file;
        if (!run_has_source(function))
            continue;
        recorder->code[i].context_hash = read_source(recorder, function->file);
        recorder->code[i].built = modification_time(function->object);
        function->hash = *map_slot(recorder->arena, &recorder->hashes, key, strlen(key), 0);
    }
    if (edited)
        progress_note("perfcast: %s is newer than the program, so its figures will not stand "
                      "beside forecasts; build and measure again",
                      edited);
}

static bool has_run(const void *context, const CodePlace *place)
{
    const CodeRecorder *recorder = context;
    return find_place(recorder, &recorder->functions, place, NULL);
}

static void note_copy(CodeRecorder *recorder, const CodeCopy *copy)
{
    size_t index, hash;
    if (!find_place(recorder, &recorder->functions, &copy->place, &index))
        return;
    FunctionCode *code = &recorder->code[index];
    LIST_PUSH(recorder->arena, &code->copies, *copy);
    for (size_t i = 0; i < copy->inlined.count; i++)
        if (strcmp(copy->inlined.items[i].file, copy->place.file) == 0 &&
            find_place(recorder, &recorder->hashes, &copy->inlined.items[i], &hash) && hash)
            LIST_PUSH(recorder->arena, &code->inlined, hash);
}

/* Some of a program's files have no function that ran. */
static void note_idle_files(CodeRecorder *recorder, const char *object)
{
    int descriptor = open(object, O_RDONLY | O_CLOEXEC);
    Binary *binary = binary_open(descriptor);
    StringList files =
        binary_debug(binary) ? debug_unit_files(binary_debug(binary)) : (StringList){0};
    for (size_t i = 0; i < files.count; i++)
        if (file_has_suffix(files.items[i], ".c") && file_is_regular(files.items[i]) &&
            !file_is_newer(files.items[i], object))
            read_source(recorder, files.items[i]);
    binary_close(binary);
    if (descriptor >= 0)
        close(descriptor);
}

static void note_objects(CodeRecorder *recorder, const Result *run)
{
    Map seen = {0};
    for (size_t i = 0; i < run->functions.count; i++) {
        const char *object = run->functions.items[i].object;
        if (!run->functions.items[i].hash ||
            ++*map_slot(recorder->arena, &seen, object, strlen(object), 0) > 1)
            continue;
        CodeCopies copies = code_copies_read(recorder->arena, object, has_run, recorder);
        for (size_t k = 0; k < copies.count; k++)
            note_copy(recorder, &copies.items[k]);
        if (run->has_facts)
            note_idle_files(recorder, object);
    }
}

/* As one string, in hexadecimal. */
static json_t *numbers_to_json(const uint64_t *numbers, size_t count)
{
    Buffer text = {0};
    for (size_t i = 0; i < count; i++)
        buffer_format(&text, "%s%" PRIx64, i > 0 ? " " : "", numbers[i]);
    json_t *string = json_string(buffer_text(&text));
    buffer_free(&text);
    return string;
}

static json_t *code_to_json(const FunctionCode *code, json_t *units)
{
    json_t *copies = json_array();
    for (size_t i = 0; i < code->copies.count; i++) {
        const CodeCopy *copy = &code->copies.items[i];
        json_t *unit = json_text(copy->unit.file);
        json_object_set_new(units, json_string_value(unit), json_text(copy->unit.producer));
        json_array_append_new(copies,
                              json_pack("{so so so}", "unit", unit, "hash",
                                        numbers_to_json(&copy->hash, 1), "numbers",
                                        numbers_to_json(copy->numbers.items, copy->numbers.count)));
    }
    return json_pack("{so so so so}", "built", numbers_to_json(&code->built, 1), "frame",
                     numbers_to_json(&code->context_hash, 1), "inlined",
                     numbers_to_json(code->inlined.items, code->inlined.count), "copies", copies);
}

json_t *run_code_note(Arena *arena, Result *run)
{
    CodeRecorder recorder = {arena, .code = ARENA_NEW(arena, FunctionCode, run->functions.count),
                             .idle = json_object()};
    note_sources(&recorder, run);
    note_objects(&recorder, run);
    json_t *units = json_object(), *functions = json_array();
    for (size_t i = 0; i < run->functions.count; i++)
        json_array_append_new(functions, run->functions.items[i].hash
                                             ? code_to_json(&recorder.code[i], units)
                                             : json_null());
    return json_pack("{si so so so}", "version", CODE_COPY_VERSION, "units", units, "functions",
                     functions, "idle", recorder.idle);
}

/* ---- Reading ---- */

/* What is missing or wrong reads as nothing, and then matches no code. */
static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static CodeNumbers read_numbers(Arena *arena, const char *text)
{
    CodeNumbers numbers = {0};
    for (char *end;; text = end) {
        uint64_t number = strtoull(text, &end, 16);
        if (end == text)
            return numbers;
        LIST_PUSH(arena, &numbers, number);
    }
}

static FunctionCode read_code(Arena *arena, const json_t *object, const json_t *units)
{
    FunctionCode code = {.context_hash = strtoull(text_at(object, "frame"), NULL, 16),
                         .inlined = read_numbers(arena, text_at(object, "inlined")),
                         .built = strtoull(text_at(object, "built"), NULL, 16)};
    const json_t *copies = json_object_get(object, "copies");
    for (size_t i = 0; i < json_array_size(copies); i++) {
        const json_t *copy = json_array_get(copies, i);
        const char *unit = text_at(copy, "unit");
        LIST_PUSH(arena, &code.copies,
                  (CodeCopy){strtoull(text_at(copy, "hash"), NULL, 16),
                             read_numbers(arena, text_at(copy, "numbers")),
                             .unit = {arena_string(arena, unit),
                                      arena_string(arena, text_at(units, unit))}});
    }
    return code;
}

IdleCodeList run_code_read_idle(Arena *arena, json_t *code)
{
    IdleCodeList files = {0};
    json_t *idle = json_object_get(code, "idle");
    for (void *at = json_object_iter(idle); at; at = json_object_iter_next(idle, at)) {
        const char *path = json_object_iter_key(at);
        LIST_PUSH(arena, &files,
                  (IdleCode){arena_string(arena, path), read_numbers(arena, text_at(idle, path))});
    }
    return files;
}

FunctionCode *run_code_read(Arena *arena, const json_t *code, const Result *run)
{
    const json_t *functions = json_object_get(code, "functions");
    if (json_integer_value(json_object_get(code, "version")) != CODE_COPY_VERSION ||
        json_array_size(functions) != run->functions.count)
        return NULL;
    FunctionCode *all = ARENA_NEW(arena, FunctionCode, run->functions.count);
    for (size_t i = 0; i < run->functions.count; i++)
        all[i] = read_code(arena, json_array_get(functions, i), json_object_get(code, "units"));
    return all;
}
