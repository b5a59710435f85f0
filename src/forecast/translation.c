#include "forecast/translation.h"

#include "base/buffer.h"
#include "base/progress.h"
#include "base/text.h"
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
static bool must_keep_lines(const TranslationRequest *request)
{
    for (const char *line = request->text.bytes; request->wants_remarks && line;
         line = strchr(line, '\n'))
        if (renumbers(line += *line == '\n'))
            return true;
    return false;
}

/* NULL if it needs a copy: a pipe has been read, and compilers do not take UTF-16. */
static const char *readable_path(Arena *arena, const TranslationRequest *request)
{
    const char *path = request->path;
    if (request->is_unsaved || strcmp(path, "-") == 0 || !file_is_regular(path) ||
        text_needs_conversion(request->text) || must_keep_lines(request))
        return NULL;
    return strchr("-@", *path) ? arena_format(arena, "./%s", path) : path;
}

/* It lies deep, so that "../config.h" finds nothing beside our folder. */
const char *translation_copy(Arena *arena, const Compiler *compiler, size_t number)
{
    return arena_format(arena, "%s/-/-/-/-/-/-/-/-/%zu.c", compiler->folder, number);
}

static const char *readable_copy(Arena *arena, const TranslationRequest *request, Bytes text,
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
    const char *copy = translation_copy(arena, request->compiler, request->number);
    bool ok = folder_create(dirname(arena_string(arena, copy)), error) &&
              file_write(copy, buffer_text(&plain), plain.size, error);
    buffer_free(&plain);
    LIST_PUSH(arena, words, "-iquote");
    LIST_PUSH(arena, words, dirname(arena_string(arena, path)));
    return ok ? copy : NULL;
}

static void read_remarks(Arena *arena, const char *file, const char *path, Compiled *compiled)
{
    Arena scratch = {0};
    Bytes text;
    Error ignored;
    if (file_read(&scratch, file, LARGEST_REMARKS, &text, &ignored))
        compiled->remarks = remarks_read(arena, text.bytes, path);
    unlink(file);
    arena_free(&scratch);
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

static void add_arguments(Arena *arena, const TranslationRequest *request, const char *path,
                          StringList *words)
{
    StringList own = arguments_list(arena, &request->arguments);
    strings_append(arena, words, &own);
    if (!request->compiler->is_clang)
        LIST_PUSH(arena, words, "-fno-var-tracking");
    const char *rest[] = {"-g", "-gz=none", "-w", "-c", "-x", "c", path};
    strings_append(arena, words, &(StringList){rest, COUNT_OF(rest)});
}

static bool check_functions(const TranslationRequest *request, Error *error)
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

static bool check_expansion(const TranslationRequest *request, const StringList *words,
                            Error *error)
{
    Arena scratch = {0};
    Bytes text;
    bool ok =
        preprocessed_read(&scratch, request->compiler, words, request->number, &text, error) &&
        preprocessed_check_size(text, error);
    arena_free(&scratch);
    return ok || arguments_hint(&request->arguments, error);
}

bool translation_witness(Arena *arena, const TranslationRequest *request, Witness *witness,
                         Error *error)
{
    *witness = (Witness){0};
    const char *path = readable_path(arena, request);
    if (!path)
        return true;
    StringList words = {0};
    add_arguments(arena, request, path, &words);
    return witness_take(arena, request->compiler, &words, request->number, witness, error) ||
           arguments_hint(&request->arguments, error);
}

bool translation_open(Arena *arena, const TranslationRequest *request, Translation *translation,
                      Error *error)
{
    const Compiler *compiler = request->compiler;
    *translation = (Translation){0};
    Bytes text = request->text;
    if (!arguments_check_target(&request->arguments, error) || !check_functions(request, error) ||
        !text_decode(arena, request->path, TEXT_BYTES, &text, error))
        return false;
    StringList words = {0};
    const char *path = readable_path(arena, request);
    path = path ? path : readable_copy(arena, request, text, &words, error);
    if (!path)
        return false;
    const char *remarks = arena_format(arena, "%s/%zu.remarks", compiler->folder, request->number);
    add_arguments(arena, request, path, &words);
    if (!request->witness && !check_expansion(request, &words, error))
        return false;
    if (!compiler->is_clang && request->wants_remarks && !strchr(remarks, '='))
        LIST_PUSH(arena, &words, arena_format(arena, REMARKS_OPTION "%s", remarks));
    if (request->verbose)
        progress_note("%s %s", command_line_join(arena, &compiler->command),
                      command_line_join(arena, &words));
    if (request->witness)
        witness_attach(arena, request->witness, &words);
    const char *object =
        compiler_run(arena, compiler, &words, arena_format(arena, "%zu.o", request->number), error);
    if (!object)
        return arguments_hint(&request->arguments, error);
    bool ok = object_open(arena, object, &translation->object, error);
    unlink(object);
    if (!ok)
        return error_place(error, request->path, 0);
    translation->compiled = (Compiled){code_open(arena, &translation->object),
                                       own_path(&translation->object, path), .text = text.bytes};
    read_remarks(arena, remarks, path, &translation->compiled);
    return true;
}

void translation_close(Translation *translation)
{
    object_close(&translation->object);
}

int translation_line(const Translation *translation, const CfgFunction *function)
{
    CodePlaces places = object_locate(&translation->object, function->address);
    const CodePlace *own = &places.items[places.count - 1];
    bool is_own = strcmp(own->file, translation->compiled.path) == 0 &&
                  types_signature(translation->object.types, function->name);
    return is_own ? own->function_line : 0;
}
