#include "toolchain/preprocessed.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CODE_TOKENS = 4 << 20, MEGABYTE = 1 << 20 };

bool preprocessed_read(Arena *arena, const Compiler *compiler, const StringList *arguments,
                       size_t number, Bytes *text, Error *error)
{
    Compiler limited = *compiler;
    limited.limits = compiler->preprocessing_limits;
    StringList words = {0};
    strings_append(arena, &words, arguments);
    LIST_PUSH(arena, &words, "-E");
    LIST_PUSH(arena, &words, "-dD");
    const char *name = arena_format(arena, "%zu.i", number);
    const char *path = compiler_run(arena, &limited, &words, name, error);
    bool ok = path &&
              file_read(arena, path, (size_t)limited.limits.file_megabytes * MEGABYTE, text, error);
    unlink(arena_format(arena, "%s/%s", compiler->folder, name));
    return ok;
}

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || (character & 0x80);
}

/* An operator of several characters counts as that many tokens. */
static const char *skip_token(const char *at, const char *end)
{
    const char *first = at++;
    if (is_in_word(*first))
        while (at < end && is_in_word(*at))
            at++;
    if (*first != '"' && *first != '\'')
        return at;
    while (at < end && *at != *first && *at != '\n')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at + (at < end);
}

bool preprocessed_check_size(Bytes text, Error *error)
{
    size_t tokens = 0, data_depth = 0;
    char last = 0;
    for (const char *at = text.bytes, *end = at + text.size; at < end;) {
        if (*at == '#' || isspace((unsigned char)*at)) {
            at += *at == '#' ? strcspn(at, "\n") : 1;
            continue;
        }
        data_depth += *at == '{' && (data_depth > 0 || last == '=');
        data_depth -= *at == '}' && data_depth > 0;
        tokens += data_depth == 0;
        last = *at;
        at = skip_token(at, end);
    }
    if (tokens <= MOST_CODE_TOKENS)
        return true;
    error_set(error, "with its headers and macros it is too large to compile: over %d tokens",
              MOST_CODE_TOKENS);
    return error_hint(error, "look for a macro that does not end");
}
