#include "base/files/uri.h"

#include <ctype.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *path_part(const char *uri)
{
    static const char *const STARTS[] = {"file://localhost/", "file:///", "file:/"};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        if (strncasecmp(uri, STARTS[i], strlen(STARTS[i])) == 0) {
            const char *path = uri + strlen(STARTS[i]) - 1;
            return path[1] == '/' ? NULL : path;
        }
    return NULL;
}

/* Some clients escape too little, so all else stands for itself: a lone "%", "?" and "#" too. */
const char *uri_to_path(Arena *arena, const char *uri)
{
    const char *from = path_part(uri);
    if (!from)
        return NULL;
    char *path = arena_string(arena, from), *to = path;
    for (; *from; to++) {
        bool is_escape =
            *from == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        *to = *from;
        if (is_escape)
            *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
        from += is_escape ? 3 : 1;
        if (!*to)
            return NULL;
    }
    *to = '\0';
    return to - path < PATH_MAX ? path : NULL;
}

const char *uri_from_path(Arena *arena, const char *path)
{
    char *escaped = arena_alloc(arena, strlen(path) + 1, 3), *to = escaped;
    for (const unsigned char *from = (const unsigned char *)path; *from; from++)
        if (isalnum(*from) || strchr("/-._~", *from))
            *to++ = (char)*from;
        else
            to += snprintf(to, sizeof "%FF", "%%%02X", *from);
    return arena_format(arena, "%s%s", *path == '/' ? "file://" : "", escaped);
}
