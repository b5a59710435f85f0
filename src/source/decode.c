/* C's first two phases: line ends, and continued lines. As for a compiler, the text is bytes. */
#include "source/decode.h"

#include "base/text.h"

#include <string.h>

/* A second conversion to DOS leaves \r\r\n, which is still one line end to its author. */
static size_t line_end_length(const char *at)
{
    if (at[0] != '\r')
        return at[0] == '\n';
    return at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 1;
}

/* Lines only get shorter, so they are joined in place. */
static void join_lines(Arena *arena, char *text, SourceText *decoded)
{
    char *to = text;
    for (const char *from = text;;) {
        size_t plain = strcspn(from, "\\\r");
        memmove(to, from, plain);
        to += plain;
        from += plain;
        if (!*from)
            break;
        const char *after = *from == '\\' ? from + 1 + strspn(from + 1, " \t") : from;
        size_t length = line_end_length(after);
        if (length == 0) {
            *to++ = *from++;
            continue;
        }
        if (after == from)
            *to++ = '\n';
        else
            LIST_PUSH(arena, &decoded->joins, (size_t)(to - text));
        from = after + length;
    }
    *to = '\0';
    decoded->text = text;
    decoded->size = (size_t)(to - text);
}

/* Where the comment or the literal that starts at `at` ends; or else the next character. */
static char *skip_piece(char *at, char *end)
{
    if (*at == '/' && at + 1 < end && (at[1] == '*' || at[1] == '/')) {
        const char *closer = at[1] == '*' ? "*/" : "\n";
        char *close = memmem(at + 2, (size_t)(end - at - 2), closer, strlen(closer));
        return close ? close + strlen(closer) : end;
    }
    const char *first = at++;
    if (*first != '"' && *first != '\'')
        return at;
    while (at < end && *at != *first && *at != '\n')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at + (at < end);
}

/* It stops at the first NUL that is elsewhere, since the file is then refused. */
static void blank_harmless_nuls(Bytes text)
{
    char *end = text.bytes + text.size;
    while (end > text.bytes + 1 && !end[-1])
        *--end = ' ';
    for (char *at = text.bytes; at < end && *at;) {
        bool is_comment = *at == '/';
        for (const char *next = skip_piece(at, end); at < next; at++)
            *at = is_comment && !*at ? ' ' : *at;
    }
}

bool decode_c(Arena *arena, const char *path, Bytes *text, Error *error)
{
    if (text->size && memchr(text->bytes, '\0', text->size) && !text_needs_conversion(*text)) {
        text->bytes = arena_copy(arena, text->bytes, text->size);
        blank_harmless_nuls(*text);
    }
    return text_decode(arena, path, TEXT_BYTES, text, error);
}

bool decode_source(Arena *arena, const char *path, const char *bytes, size_t size,
                   SourceText *decoded, Error *error)
{
    *decoded = (SourceText){0};
    Bytes text = {arena_copy(arena, bytes, size), size};
    if (!decode_c(arena, path, &text, error))
        return false;
    join_lines(arena, text.bytes, decoded);
    return true;
}
