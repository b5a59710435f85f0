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

bool decode_source(Arena *arena, const char *path, const char *bytes, size_t size,
                   SourceText *decoded, Error *error)
{
    *decoded = (SourceText){0};
    Bytes text = {arena_copy(arena, bytes, size), size};
    if (!text_decode(arena, path, TEXT_BYTES, &text, error))
        return false;
    join_lines(arena, text.bytes, decoded);
    return true;
}
