#include "code/compiled_unit.h"

#include "base/buffer.h"
#include "base/progress.h"
#include "base/text.h"
#include "source/cpp/include_folders.h"
#include "source/decode.h"
#include "source/lines.h"
#include "source/source.h"
#include "toolchain/command_line.h"
#include "toolchain/preprocessed.h"

#include <ctype.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_REMARKS = 256 << 20 };

/* Whether `line` starts with a #line, or with a preprocessor's mark, that can be left out. */
static bool renumbers(const char *line)
{
    line += strspn(line, " \t");
    if (*line != '#' || !strchr("\n", line[strcspn(line, "*\\\n")]))
        return false;
    line += 1 + strspn(line + 1, " \t");
    return isdigit((unsigned char)*line) || (strncmp(line, "line", 4) == 0 && isblank(line[4]));
}

/* A finding must be on the line that its reader sees. */
static bool must_keep_lines(const CompileRequest *request)
{
    for (const char *line = request->text.bytes; request->wants_remarks && line;
         line = strchr(line, '\n'))
        if (renumbers(line += *line == '\n'))
            return true;
    return false;
}

/* NULL if it needs a copy: a pipe has been read, and compilers do not take UTF-16. */
static const char *readable_path(Arena *arena, const CompileRequest *request)
{
    const char *path = request->path;
    if (request->is_unsaved || strcmp(path, "-") == 0 || !file_is_regular(path) ||
        text_needs_conversion(request->text) || must_keep_lines(request))
        return NULL;
    return strchr("-@", *path) ? arena_format(arena, "./%s", path) : path;
}

/* It lies deep, so that "../config.h" finds nothing beside our folder. */
const char *compiled_unit_copy(Arena *arena, const Compiler *compiler, size_t number)
{
    return arena_format(arena, "%s/-/-/-/-/-/-/-/-/%zu.c", compiler->folder, number);
}

static const char *readable_copy(Arena *arena, const CompileRequest *request, Bytes text,
                                 StringList *words, Error *error)
{
    const char *path = request->path;
    SourceLines lines;
    Buffer plain = {0};
    source_lines_read(arena, text.bytes, text.size, &lines);
    for (size_t i = 0; i < lines.lines.count; i++)
        buffer_format(
            &plain, "%s\n",
            request->wants_remarks && renumbers(lines.lines.items[i]) ? "" : lines.lines.items[i]);
    const char *copy = compiled_unit_copy(arena, request->compiler, request->number);
    bool ok = folder_create(dirname(arena_string(arena, copy)), error) &&
              file_write(copy, buffer_text(&plain), plain.size, error);
    buffer_free(&plain);
    LIST_PUSH(arena, words, "-iquote");
    LIST_PUSH(arena, words, dirname(arena_string(arena, path)));
    return ok ? copy : NULL;
}

/* A remark starts with its file's name. */
static void read_remark(Arena *arena, Arena *scratch, CompiledUnit *translation, const char *line)
{
    const char *colon = strchr(line, ':');
    while (colon && !isdigit((unsigned char)colon[1]))
        colon = strchr(colon + 1, ':');
    if (!colon)
        return;
    arena_reset(scratch);
    const char *path = arena_copy(scratch, line, (size_t)(colon - line));
    Remarks found = remarks_read(scratch, line, path);
    size_t file = 0;
    while (file < translation->remarked.count &&
           strcmp(translation->remarked.items[file].path, path) != 0)
        file++;
    if (found.count > 0 && file == translation->remarked.count)
        LIST_PUSH(arena, &translation->remarked, (CompiledFile){arena_string(arena, path)});
    for (size_t i = 0; i < found.count; i++)
        LIST_PUSH(arena, &translation->remarked.items[file].remarks, found.items[i]);
}

static void read_remarks(Arena *arena, const char *file, CompiledUnit *translation)
{
    Arena whole = {0}, scratch = {0};
    Bytes text;
    if (file_read(&whole, file, LARGEST_REMARKS, &text, &(Error){0}))
        for (const char *line; (line = strsep(&text.bytes, "\n"));)
            read_remark(arena, &scratch, translation, line);
    arena_free(&whole);
    arena_free(&scratch);
}

static void add_file(Arena *arena, CompiledUnit *translation, CompiledFile file)
{
    for (size_t i = 0; i < translation->remarked.count; i++) {
        const CompiledFile *other = &translation->remarked.items[i];
        bool is_same = file_is_same(other->path, file.path);
        for (size_t j = 0; is_same && j < other->remarks.count; j++)
            LIST_PUSH(arena, &file.remarks, other->remarks.items[j]);
    }
    LIST_PUSH(arena, &translation->compiled.files, file);
}

static const char *own_path(const Object *object, const char *path)
{
    const char *last = "";
    for (size_t i = 0; i < object->cfg.functions.count; i++) {
        CodePlaces places = object_locate(object, object->cfg.functions.items[i].address);
        const char *file = places.items[places.count - 1].file;
        if (file != last && file_is_same(last = file, path))
            return file;
    }
    return path;
}

static void add_arguments(Arena *arena, const CompileRequest *request, const char *path,
                          StringList *words)
{
    StringList own = arguments_list(arena, &request->arguments);
    strings_append(arena, words, &own);
    if (!request->compiler->is_clang)
        LIST_PUSH(arena, words, "-fno-var-tracking");
    const char *rest[] = {"-g", "-gz=none", "-w", "-c", "-x", "c", path};
    strings_append(arena, words, &(StringList){rest, COUNT_OF(rest)});
}

static bool check_functions(const CompileRequest *request, Error *error)
{
    if (request->text.size <= MOST_FUNCTION_TOKENS)
        return true;
    Arena scratch = {0};
    SourceOptions options = {0};
    StringList words = arguments_list(&scratch, &request->arguments);
    source_options_parse(&scratch, words.items, words.count, &options, &(Error){0});
    Source *source =
        source_parse(request->path, request->text.bytes, request->text.size, &options, &(Error){0});
    bool ok = !source || source_check_sizes(source, error);
    source_close(source);
    arena_free(&scratch);
    return ok;
}

static bool check_expansion(const CompileRequest *request, const StringList *words, Error *error)
{
    Arena scratch = {0};
    Bytes text;
    bool ok =
        preprocessed_read(&scratch, request->compiler, words, request->number, &text, error) &&
        preprocessed_check_size(text, error);
    arena_free(&scratch);
    return ok || arguments_hint(&request->arguments, error);
}

bool compiled_unit_key(Arena *arena, const CompileRequest *request, CompileKey *compile_key,
                       Error *error)
{
    *compile_key = (CompileKey){0};
    const char *path = readable_path(arena, request);
    if (!path)
        return true;
    StringList words = {0};
    add_arguments(arena, request, path, &words);
    return compile_key_compute(arena, request->compiler, &words, request->number, compile_key,
                               error) ||
           arguments_hint(&request->arguments, error);
}

/* Writes `output`.o, and perhaps `output`.remarks, in the compiler's folder. */
static bool compile(Arena *arena, const CompileRequest *request, StringList words,
                    const char *output, Error *error)
{
    const Compiler *compiler = request->compiler;
    const char *remarks = arena_format(arena, "%s/%s.remarks", compiler->folder, output);
    if (!request->compile_key && !check_expansion(request, &words, error))
        return false;
    if (!compiler->is_clang && request->wants_remarks && !strchr(remarks, '='))
        LIST_PUSH(arena, &words, arena_format(arena, REMARKS_OPTION "%s", remarks));
    if (request->verbose)
        progress_note("%s %s", command_line_join(arena, &compiler->command),
                      command_line_join(arena, &words));
    if (request->compile_key)
        compile_key_add_arguments(arena, request->compile_key, &words);
    return compiler_run(arena, compiler, &words, arena_format(arena, "%s.o", output), error) ||
           arguments_hint(&request->arguments, error);
}

bool compiled_unit_open(Arena *arena, const CompileRequest *request, CompiledUnit *translation,
                        Error *error)
{
    *translation = (CompiledUnit){0};
    Bytes text = request->text;
    if (!arguments_check_target(&request->arguments, error) || !check_functions(request, error) ||
        !decode_c(arena, request->path, &text, error))
        return false;
    StringList words = {0};
    const char *path = readable_path(arena, request);
    bool is_kept = path && request->kept_as;
    path = path ? path : readable_copy(arena, request, text, &words, error);
    if (!path)
        return false;
    add_arguments(arena, request, path, &words);
    const char *output = is_kept ? request->kept_as : arena_format(arena, "%zu", request->number);
    const char *object = arena_format(arena, "%s/%s.o", request->compiler->folder, output);
    const char *remarks = arena_format(arena, "%s/%s.remarks", request->compiler->folder, output);
    if (!(is_kept && file_exists(object)) && !compile(arena, request, words, output, error))
        return false;
    bool ok = object_open(arena, object, &translation->object, error);
    read_remarks(arena, remarks, translation);
    if (!is_kept) {
        unlink(object);
        unlink(remarks);
    }
    if (!ok)
        return error_place(error, request->path, 0);
    translation->compiled.code = code_open(arena, &translation->object);
    translation->path = request->path;
    strings_append(arena, &translation->system_folders,
                   &request->arguments.of[ARGUMENT_SYSTEM_FOLDER]);
    strings_append(arena, &translation->system_folders,
                   &request->arguments.of[ARGUMENT_LATE_FOLDER]);
    add_file(arena, translation,
             (CompiledFile){own_path(&translation->object, path), request->path, text.bytes});
    return true;
}

CompiledCode compiled_code_of_linked(Arena *arena, const Object *linked, const LinkedUnit *unit)
{
    CompiledCode compiled = {code_open(arena, linked_unit_open(arena, linked, unit))};
    LIST_PUSH(arena, &compiled.files, (CompiledFile){unit->origin.file, unit->origin.file, ""});
    return compiled;
}

void compiled_unit_close(CompiledUnit *translation)
{
    object_close(&translation->object);
}

static bool is_own_file(const CompiledUnit *translation, const char *file)
{
    return strcmp(file, translation->compiled.files.items->path) == 0;
}

static bool is_in_project(const CompiledUnit *translation, const char *file)
{
    return is_own_file(translation, file) ||
           header_is_own(file, translation->path, &translation->system_folders);
}

CodePlace compiled_unit_place(const CompiledUnit *translation, const CfgFunction *function)
{
    CodePlaces places = object_locate(&translation->object, function->address);
    CodePlace place = places.items[places.count - 1];
    if (!types_signature(translation->object.types, function->name) ||
        !is_in_project(translation, place.file))
        place.function_line = 0;
    return place;
}

int compiled_unit_line(const CompiledUnit *translation, const CfgFunction *function)
{
    CodePlace place = compiled_unit_place(translation, function);
    return is_own_file(translation, place.file) ? place.function_line : 0;
}

typedef struct {
    Arena *arena, scratch;
    Map names, files;
    EmittedFunctions found;
} Census;

/* The parts of a function that the compiler has outlined have a dot in their names. */
static void count_place(Census *census, const CompiledUnit *translation, const CodePlace *place)
{
    enum { UNKNOWN = 2 };
    const char *name = place->function;
    if (!name || place->function_line == 0 || strchr(name, '.') ||
        ++*map_slot(&census->scratch, &census->names, name, strlen(name), 0) > 1)
        return;
    size_t *is_wanted =
        map_slot(&census->scratch, &census->files, place->file, strlen(place->file), UNKNOWN);
    *is_wanted = *is_wanted == UNKNOWN ? is_in_project(translation, place->file) : *is_wanted;
    if (*is_wanted)
        LIST_PUSH(census->arena, &census->found, *place);
}

static void count_block(Census *census, const CompiledUnit *translation, const CodeBlock *block)
{
    for (uint32_t i = 0; i < block->count; i++) {
        CodePlaces places = object_locate(&translation->object, block->ops[i].address);
        for (int j = 0; j < places.count; j++)
            count_place(census, translation, &places.items[j]);
    }
}

EmittedFunctions compiled_unit_functions(Arena *arena, const CompiledUnit *translation)
{
    Census census = {arena};
    const Cfg *cfg = &translation->object.cfg;
    for (size_t i = 0; i < cfg->functions.count; i++) {
        const CodeFunction *function =
            code_function(translation->compiled.code, &cfg->functions.items[i]);
        for (size_t j = 0; j < function->cfg->blocks.count; j++)
            count_block(&census, translation, &function->blocks[j]);
    }
    arena_free(&census.scratch);
    return census.found;
}

void compiled_unit_add_file(Arena *arena, CompiledUnit *translation,
                            const EmittedFunctions *emitted, const char *name, const char *text)
{
    const char *last = "";
    for (size_t i = 0; i < emitted->count; i++)
        if (emitted->items[i].file != last && file_is_same(last = emitted->items[i].file, name)) {
            add_file(arena, translation, (CompiledFile){last, name, text});
            return;
        }
}
