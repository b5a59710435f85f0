/* Variables choose locales, allocators and the C library's routines, so only a few get through. The
 * stack starts below them and the arguments, so one more makes up a fixed size. */
#include "simulate/steady_environment.h"

#include "base/files/file.h"

#include <stdlib.h>
#include <string.h>

enum { WHOLE_SIZE = 8192 };

/* A later setting takes the place of an earlier one. */
static void add_variable(Arena *arena, StringList *settings, const char *variable)
{
    size_t length = strcspn(variable, "="), at = 0;
    const char *own = variable[length] ? NULL : getenv(variable);
    if (!variable[length] && !own)
        return;
    const char *setting = own ? arena_format(arena, "%s=%s", variable, own) : variable;
    while (at < settings->count && strncmp(settings->items[at], setting, length + 1) != 0)
        at++;
    if (at == settings->count)
        LIST_PUSH(arena, settings, NULL);
    settings->items[at] = setting;
}

StringList steady_variables(Arena *arena, const MeasureRequest *request)
{
    static const char *const usual[] = {"PATH=", "HOME=", "LD_LIBRARY_PATH=", "TZ=UTC0",
                                        "PATH",  "HOME",  "LD_LIBRARY_PATH"};
    StringList settings = {0};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        add_variable(arena, &settings, usual[i]);
    for (size_t i = 0; i < request->variables.count; i++)
        add_variable(arena, &settings, request->variables.items[i]);
    return settings;
}

char **steady_environment(Arena *arena, const MeasureRequest *request, const char *tracer)
{
    StringList settings = steady_variables(arena, request);
    const char *here = file_resolve(arena, ".");
    add_variable(arena, &settings, arena_format(arena, "PWD=%s", here ? here : "."));
    add_variable(arena, &settings, arena_format(arena, "VALGRIND_LIB=%s", tracer));
    size_t size = strlen(tracer); /* Valgrind names it in LD_PRELOAD too */
    for (size_t i = 0; i < settings.count; i++)
        size += strlen(settings.items[i]);
    for (const char *const *word = request->arguments; *word; word++)
        size += strlen(*word);
    LIST_PUSH(
        arena, &settings,
        arena_format(arena, "PERFCAST_PADDING=%*s", (int)(WHOLE_SIZE - size % WHOLE_SIZE), ""));
    LIST_PUSH(arena, &settings, NULL);
    return (char **)settings.items;
}
