#include "models/pinned.h"

#include "base/buffer.h"
#include "base/files/file.h"
#include "support/support.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 100 };

static Buffer text;
static size_t column;

void pinned_heading(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *heading = arena_vformat(test_arena(), format, arguments);
    va_end(arguments);
    buffer_format(&text, "%s# %s", text.size ? "\n" : "", heading);
    column = WIDTH;
}

void pinned_word(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *word = arena_vformat(test_arena(), format, arguments);
    va_end(arguments);
    bool fits = column + 1 + strlen(word) <= WIDTH;
    buffer_format(&text, "%s%s", fits ? " " : "\n", word);
    column = (fits ? column + 1 : 0) + strlen(word);
}

void pinned_number(const char *name, double value)
{
    if (value != 0)
        pinned_word("%s=%.4f", name, isnan(value) ? NAN : value); /* a NAN's sign means nothing */
}

/* A whole heading is one word. "" is the end. */
static const char *next_word(const char **rest)
{
    *rest += strspn(*rest, " \n");
    size_t length = strcspn(*rest, **rest == '#' ? "\n" : " \n");
    *rest += length;
    return arena_copy(test_arena(), *rest - length, length);
}

static bool words_agree(const char *old, const char *new, double tolerance)
{
    size_t name = strcspn(old, "=") + 1;
    return strcmp(old, new) == 0 ||
           (old[name - 1] && strncmp(old, new, name) == 0 &&
            fabs(strtod(old + name, NULL) - strtod(new + name, NULL)) <= tolerance);
}

/* NULL if there is none. */
static const char *first_difference(const char *old_text, const char *new_text, double tolerance)
{
    for (const char *heading = ""; *old_text || *new_text;) {
        const char *old = next_word(&old_text), *new = next_word(&new_text);
        if (!words_agree(old, new, tolerance))
            return arena_format(test_arena(), "'%s' became '%s' under '%s'", old, new, heading);
        heading = *old == '#' ? old : heading;
    }
    return NULL;
}

void pinned_check(const char *name, double tolerance, const char *meaning)
{
    Arena *arena = test_arena();
    const char *new = arena_format(arena, "%s\n", buffer_text(&text));
    buffer_free(&text);
    const char *path = arena_format(arena, PROJECT_ROOT "/tests/models/data/%s", name);
    const char *difference = first_difference(read_text(path), new, tolerance);
    if (!difference)
        return;
    Error error;
    char *build = dirname(arena_string(arena, file_resolve(arena, "/proc/self/exe")));
    const char *copy = arena_format(arena, "%s/%s", build, name);
    assert_ok(file_write(copy, new, strlen(new), &error), &error);
    test_fail(__FILE__, __LINE__, "%s: %s.\n%s\nThen pin the new text: cp %s %s", name, difference,
              meaning, copy, path);
}
