#include "binary/demangle.h"

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <ctype.h>
#include <demangle.h>
#include <stdlib.h>
#include <string.h>

const char *demangle(Arena *arena, const char *symbol)
{
    char *plain = cplus_demangle(symbol, DMGL_AUTO);
    const char *name = arena_string(arena, plain ? plain : symbol);
    free(plain);
    return name;
}

static bool opens_arguments(const char *start, const char *end)
{
    static const char OPERATOR[] = "operator";
    size_t length = strlen(OPERATOR);
    bool names_operator =
        (size_t)(end - start) >= length && memcmp(end - length, OPERATOR, length) == 0;
    return end > start && (isalnum((unsigned char)end[-1]) || strchr("_ ", end[-1])) &&
           !names_operator;
}

const char *demangle_shorten(Arena *arena, const char *name)
{
    static const char INNER[] = "__cxx11::";
    char *start = arena_string(arena, name), *end = start;
    for (int depth = 0; *name; name++) {
        if (*name == '<' && (depth > 0 || opens_arguments(start, end)))
            depth++;
        else if (depth > 0)
            depth -= *name == '>';
        else if (strncmp(name, INNER, strlen(INNER)) == 0)
            name += strlen(INNER) - 1;
        else
            *end++ = *name;
    }
    end[-(end > start && end[-1] == ' ')] = '\0';
    return start;
}
