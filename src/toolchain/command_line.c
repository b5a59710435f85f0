/* A shell and a response file quote alike, but for the backslash: in a response file it escapes any
 * character, between any quotes. That is Clang's rule, and GCC's before version 15. */
#include "toolchain/command_line.h"

#include "base/buffer.h"
#include "base/files/file.h"
#include "base/text.h"

#include <string.h>
#include <sys/stat.h>

enum { MOST_RESPONSE_FILES = 64, LARGEST_RESPONSE_FILE = 1 << 20 };

#define SPACES " \t\n\r\f\v"

typedef enum { QUOTING_SHELL, QUOTING_RESPONSE_FILE } Quoting;

static bool escapes(Quoting quoting, char quote, char next)
{
    if (!next)
        return false;
    return quoting == QUOTING_RESPONSE_FILE || !quote || (quote == '"' && strchr("\"\\$`\n", next));
}

/* Returns the end of the word at `text`, or NULL if a quote is still open there. */
static const char *read_word(const char *text, Quoting quoting, Buffer *word)
{
    char quote = 0;
    for (; *text && (quote || !strchr(SPACES, *text)); text++) {
        if (*text == '\\' && escapes(quoting, quote, text[1])) {
            if (*++text != '\n')
                buffer_put_char(word, *text);
        } else if (*text == quote) {
            quote = 0;
        } else if (!quote && (*text == '"' || *text == '\'')) {
            quote = *text;
        } else {
            buffer_put_char(word, *text);
        }
    }
    return quote ? NULL : text;
}

static bool split(Arena *arena, const char *text, Quoting quoting, StringList *words, Error *error)
{
    while (text && *(text += strspn(text, SPACES))) {
        Buffer word = {0};
        text = read_word(text, quoting, &word);
        LIST_PUSH(arena, words, arena_string(arena, buffer_text(&word)));
        buffer_free(&word);
    }
    return text || error_set(error, "a quote is never closed");
}

bool command_line_split(Arena *arena, const char *text, StringList *words, Error *error)
{
    return split(arena, text, QUOTING_SHELL, words, error);
}

/* A project may name any file, and a pipe or a device might never end. */
static bool read_response_file(Arena *arena, const char *path, StringList *words, Error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, "not a regular file");
    Bytes contents;
    return text_read(arena, path, LARGEST_RESPONSE_FILE, TEXT_BYTES, &contents, error) &&
           split(arena, contents.bytes, QUOTING_RESPONSE_FILE, words, error);
}

static bool expand(Arena *arena, const StringList *words, const char *folder, int *files,
                   StringList *expanded, Error *error)
{
    for (size_t i = 0; i < words->count; i++) {
        if (words->items[i][0] != '@') {
            LIST_PUSH(arena, expanded, words->items[i]);
            continue;
        }
        const char *path = command_line_path(arena, folder, words->items[i] + 1);
        if (++*files > MOST_RESPONSE_FILES)
            return error_set(error, "more than %d response files; does %s name itself?",
                             MOST_RESPONSE_FILES, path);
        StringList inner = {0};
        if (!read_response_file(arena, path, &inner, error)) {
            error_place(error, path, error->line);
            return error_set(error, "response file %s", error_line(error).text);
        }
        if (!expand(arena, &inner, folder, files, expanded, error))
            return false;
    }
    return true;
}

bool command_line_expand(Arena *arena, const StringList *words, const char *folder,
                         StringList *expanded, Error *error)
{
    int files = 0;
    return expand(arena, words, folder, &files, expanded, error);
}

static void put_quoted(Buffer *line, const char *word)
{
    if (*word && !strpbrk(word, SPACES "!\"#$&'()*;<>?[\\]^`{|}~")) {
        buffer_put(line, word);
        return;
    }
    buffer_put_char(line, '\'');
    for (; *word; word++)
        if (*word == '\'')
            buffer_put(line, "'\\''");
        else
            buffer_put_char(line, *word);
    buffer_put_char(line, '\'');
}

const char *command_line_join(Arena *arena, const StringList *words)
{
    Buffer line = {0};
    for (size_t i = 0; i < words->count; i++) {
        buffer_put(&line, i ? " " : "");
        put_quoted(&line, words->items[i]);
    }
    const char *text = arena_string(arena, buffer_text(&line));
    buffer_free(&line);
    return text;
}

const char *command_line_path(Arena *arena, const char *folder, const char *path)
{
    if (path[0] == '/')
        return arena_string(arena, path);
    return arena_format(arena, "%s%s%s", folder, file_has_suffix(folder, "/") ? "" : "/", path);
}
