#include "carry/expansion.h"

#include "base/buffer.h"
#include "source/decode.h"
#include "toolchain/preprocessed.h"

#include <ctype.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_OBJECT = 256 << 20 };

bool token_is(const ExpandedToken *token, const char *text)
{
    return !token->is_opaque && strlen(text) == token->size &&
           memcmp(token->text, text, token->size) == 0;
}

static bool starts_number(const char *at)
{
    return isdigit((unsigned char)at[*at == '.']);
}

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' || letter == '\\' ||
           (letter & 0x80);
}

bool token_is_number(const ExpandedToken *token)
{
    return !token->is_opaque && starts_number(token->text);
}

bool token_is_name(const ExpandedToken *token)
{
    return !token->is_opaque && is_name_letter(*token->text) && !starts_number(token->text);
}

bool token_names_source_file(const ExpandedToken *token)
{
    const char *end = token->text + token->size;
    return token->size > 4 && *token->text == '"' &&
           (memcmp(end - 3, ".c\"", 3) == 0 || memcmp(end - 3, ".h\"", 3) == 0);
}

/* ---- Splitting ---- */

static const char *skip_literal(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static const char *skip_operator(const char *at)
{
    static const char *const operators[] = {
        "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
        "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "<:", ":>", "<%", "%>", "::"};
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (*at == *operators[i] && strncmp(at, operators[i], strlen(operators[i])) == 0)
            return at + strlen(operators[i]);
    return at + 1;
}

/* A literal keeps its prefix, as in L"wide". */
static const char *skip_token(const char *at)
{
    const char *first = at;
    bool is_number = starts_number(at);
    while (is_name_letter(*at) ||
           (is_number && (*at == '.' || (*at && strchr("+-", *at) && strchr("eEpP", at[-1])))))
        at++;
    if (*at == '"' || *at == '\'')
        return skip_literal(at);
    return at > first ? at : skip_operator(at);
}

typedef struct {
    Arena *arena;
    ExpandedUnit *expansion;
    Map file_places;
    StringList files;
    LIST(bool) are_system;
    size_t file;
    int line;
} Splitter;

static void add_token(Splitter *splitter, const char *at, const char *end, bool is_opaque)
{
    ExpandedUnit *expansion = splitter->expansion;
    size_t size = (size_t)(end - at);
    LIST_PUSH(splitter->arena, &expansion->tokens,
              (ExpandedToken){at, (uint32_t)size, splitter->line,
                              splitter->files.items[splitter->file], is_opaque});
    if (!token_names_source_file(&expansion->tokens.items[expansion->tokens.count - 1]))
        expansion->digest = hash_bytes(hash_bytes(expansion->digest, at, size), " ", 1);
}

/* A system's macro is flagged like its header, so only a file's first mark counts. */
static void enter_file(Splitter *splitter, const char *name, size_t size, bool is_system)
{
    Arena *arena = splitter->arena;
    splitter->file = *map_slot(arena, &splitter->file_places, name, size, splitter->files.count);
    if (splitter->file < splitter->files.count)
        return;
    LIST_PUSH(arena, &splitter->files, arena_copy(arena, name, size));
    LIST_PUSH(arena, &splitter->are_system, is_system);
}

/* As in: # 12 "file.h" 1 3 */
static void read_mark(Splitter *splitter, const char *at, const char *end)
{
    char *after;
    long line = strtol(at + 1, &after, 10);
    const char *name = memchr(after, '"', (size_t)(end - after));
    splitter->line = line > 0 && line < INT32_MAX / 2 ? (int)line - 1 : -1;
    const char *flags = name ? skip_literal(name) : NULL;
    if (flags && flags <= end && flags - name >= 2)
        enter_file(splitter, name + 1, (size_t)(flags - name - 2),
                   memchr(flags, '3', (size_t)(end - flags)) != NULL);
}

static void split_line(Splitter *splitter, const char *at, const char *end)
{
    at += strspn(at, " \t");
    if (*at == '#' && at[1] == ' ' && isdigit((unsigned char)at[2]))
        read_mark(splitter, at, end);
    else if (*at == '#' ? strncmp(at, "#pragma", strlen("#pragma")) == 0
                        : at < end && splitter->are_system.items[splitter->file])
        add_token(splitter, at, end, true);
    else if (*at != '#')
        for (const char *next; (at += strspn(at, " \t\r\f\v")) < end; at = next)
            add_token(splitter, at, next = skip_token(at), false);
    splitter->line++;
}

void expansion_split(Arena *arena, const char *text, ExpandedUnit *expansion)
{
    *expansion = (ExpandedUnit){.digest = HASH_START};
    Splitter splitter = {arena, expansion, .line = 1};
    enter_file(&splitter, "", 0, false);
    for (const char *end; *text; text = end + (*end == '\n'))
        split_line(&splitter, text, end = text + strcspn(text, "\n"));
}

/* ---- Compiling ---- */

/* The text is copied, so that the file need not hold it. A mark gives the copy the file's name. */
static const char *write_copy(Arena *arena, const CompileRequest *request, Error *error)
{
    Bytes text = request->text;
    const char *copy = compiled_unit_copy(arena, request->compiler, request->number);
    if (!decode_c(arena, request->path, &text, error) ||
        !folder_create(dirname(arena_string(arena, copy)), error))
        return NULL;
    const char *name = strpbrk(request->path, "\"\\\n") ? "file.c" : request->path;
    const char *marked = arena_format(arena, "#line 1 \"%s\"\n%s\n", name, text.bytes);
    return file_write(copy, marked, strlen(marked), error) ? copy : NULL;
}

bool expansion_read(Arena *arena, const CompileRequest *request, ExpandedUnit *expansion,
                    Error *error)
{
    *expansion = (ExpandedUnit){0};
    const char *copy = arguments_check_target(&request->arguments, error)
                           ? write_copy(arena, request, error)
                           : NULL;
    if (!copy)
        return false;
    StringList words = {0}, own = arguments_list(arena, &request->arguments);
    const char *all[] = {"-w", "-x", "c", copy};
    LIST_PUSH(arena, &words, "-iquote");
    LIST_PUSH(arena, &words, dirname(arena_string(arena, request->path)));
    strings_append(arena, &words, &own);
    strings_append(arena, &words, &(StringList){all, COUNT_OF(all)});
    Bytes text;
    if (!preprocessed_read(arena, request->compiler, &words, request->number, &text, error) ||
        !preprocessed_check_size(text, error))
        return false;
    expansion_split(arena, text.bytes, expansion);
    return true;
}

static StringList compile_options(Arena *arena, const CompileRequest *request)
{
    CompileArguments flags = {request->arguments.level};
    flags.of[ARGUMENT_FLAG] = request->arguments.of[ARGUMENT_FLAG];
    StringList words = arguments_list(arena, &flags);
    const char *rest[] = {"-g", "-gz=none", "-w", "-c", "-x", "cpp-output"};
    if (!request->compiler->is_clang)
        LIST_PUSH(arena, &words, "-fno-var-tracking");
    strings_append(arena, &words, &(StringList){rest, COUNT_OF(rest)});
    return words;
}

static Sha256 object_key(const Compiler *compiler, const StringList *words, const Buffer *text)
{
    Buffer all = {0};
    buffer_format(&all, "expansion\n%s\n%s\n", compiler->name,
                  hash_sha256(text->bytes, text->size).hex);
    for (size_t i = 0; i < compiler->command.count; i++)
        buffer_format(&all, "%s\n", compiler->command.items[i]);
    for (size_t i = 0; i < words->count; i++)
        buffer_format(&all, "%s\n", words->items[i]);
    Sha256 key = hash_sha256(all.bytes, all.size);
    buffer_free(&all);
    return key;
}

/* Leaves the object in the compiler's folder, as `name`. */
static bool make_object(Arena *arena, const CompileRequest *request, DiskCache *cache,
                        const Buffer *text, const char *name, Error *error)
{
    const Compiler *compiler = request->compiler;
    const char *path = arena_format(arena, "%s/%s", compiler->folder, name);
    const char *source = arena_format(arena, "%s/%zu.tokens.i", compiler->folder, request->number);
    StringList words = compile_options(arena, request);
    Sha256 key = object_key(compiler, &words, text);
    Bytes object;
    if (cache && disk_cache_find(arena, cache, &key, &object))
        return file_write(path, object.bytes, object.size, error);
    LIST_PUSH(arena, &words, source);
    bool ok = file_write(source, text->bytes, text->size, error) &&
              compiler_run(arena, compiler, &words, name, error);
    unlink(source);
    if (ok && cache && file_read(arena, path, LARGEST_OBJECT, &object, &(Error){0}))
        disk_cache_store(cache, &key, object.bytes, object.size);
    return ok;
}

/* A revision's copy lies in another folder each time, which must not reach the cache's key. */
static void put_token(Buffer *text, const ExpandedToken *token)
{
    const char *slash =
        token_names_source_file(token) ? memrchr(token->text, '/', token->size) : NULL;
    const char *start = slash ? slash + 1 : token->text;
    buffer_put(text, slash ? "\"" : "");
    buffer_append(text, start, (size_t)(token->text + token->size - start));
    buffer_put_char(text, '\n');
}

bool expansion_compile(Arena *arena, const CompileRequest *request, DiskCache *cache,
                       ExpandedUnit *expansion, Error *error)
{
    Buffer text = {0};
    for (size_t i = 0; i < expansion->tokens.count; i++)
        put_token(&text, &expansion->tokens.items[i]);
    buffer_put_char(&text, '\n');
    const char *name = arena_format(arena, "%zu.tokens.o", request->number);
    const char *path = arena_format(arena, "%s/%s", request->compiler->folder, name);
    bool ok = make_object(arena, request, cache, &text, name, error) &&
              object_open(arena, path, &expansion->object, error);
    unlink(path);
    buffer_free(&text);
    if (ok)
        expansion->code = code_open(arena, &expansion->object);
    return ok;
}

void expansion_close(ExpandedUnit *expansion)
{
    object_close(&expansion->object);
}
