#include "base/suggest.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

enum { COMPARED_BYTES = 64, MAX_SUGGESTIONS = 3 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many characters must be added, dropped or changed, whatever their case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[COMPARED_BYTES + 1], length = strnlen(b, COMPARED_BYTES);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < COMPARED_BYTES && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < length; j++) {
            size_t changed =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = smaller(changed, smaller(row[j], row[j + 1]) + 1);
        }
    }
    return row[length];
}

const char *suggest_names(Arena *arena, const StringList *names, const char *wanted)
{
    size_t count = names->count;
    size_t *distances = ARENA_NEW(arena, size_t, count);
    for (size_t i = 0; i < count; i++) {
        const char *name = names->items[i];
        distances[i] = smaller(edit_distance(name, wanted), strstr(name, wanted) ? 1 : SIZE_MAX);
    }
    const char *list = "";
    for (int listed = 0; listed < MAX_SUGGESTIONS; listed++) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++)
            best = distances[i] < distances[best] ? i : best;
        if (distances[best] == SIZE_MAX)
            break;
        const char *name = names->items[best];
        list = arena_format(arena, "%s%s%s", list, listed ? ", " : "", name);
        for (size_t i = 0; i < count; i++)
            if (strcmp(names->items[i], name) == 0)
                distances[i] = SIZE_MAX;
    }
    return list;
}
