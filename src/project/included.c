#include "project/included.h"

#include <string.h>

const char *included_name(Arena *arena, const char *path, const char *includer)
{
    const char *real = file_resolve(arena, path), *here = file_resolve(arena, ".");
    size_t length = here ? strlen(here) : 0;
    if (real && here && *includer != '/' && strncmp(real, here, length) == 0 && real[length] == '/')
        return real + length + 1;
    return real && *path == '/' ? real : arena_string(arena, path);
}

/* The listed function whose lines hold `place`; best of all, one that starts there. */
static const SourceFunction *find_around(const Source *source, const CodePlace *place, bool is_own)
{
    const SourceFunction *found = NULL;
    for (size_t i = 0; i < source_function_count(source); i++) {
        const SourceFunction *function = source_function(source, i);
        if (function->line <= place->function_line && place->function_line <= function->end_line &&
            (function->file ? file_is_same(function->file, place->file) : is_own) &&
            (!found || function->line == place->function_line))
            found = function;
    }
    return found;
}

/* A macro that the reader does not know may have given a function another name. */
static bool is_renamed(const SourceFunction *function, const CodePlace *place)
{
    return function && function->line == place->function_line &&
           (function->skipped || strstr(place->function, function->name));
}

SkippedList included_missed(Arena *arena, const CompiledUnit *unit, const EmittedFunctions *emitted,
                            const Source *source)
{
    Arena scratch = {0};
    Map listed = {0};
    for (size_t i = 0; i < source_function_count(source); i++) {
        const char *name = source_function(source, i)->name;
        map_slot(&scratch, &listed, name, strlen(name), 0);
    }
    SkippedList missed = {0};
    for (const CodePlace *place = emitted->items; place < emitted->items + emitted->count;
         place++) {
        if (map_find(&listed, place->function, strlen(place->function), NULL))
            continue;
        bool is_own = strcmp(place->file, unit->compiled.files.items->path) == 0;
        const SourceFunction *around = find_around(source, place, is_own);
        if (is_renamed(around, place))
            continue;
        const char *reason = around
                                 ? arena_format(arena, "it is read as a part of %s", around->name)
                                 : "the compiler emits it, but it was not found in the source";
        LIST_PUSH(arena, &missed,
                  (Skipped){is_own ? NULL : arena_string(arena, place->file),
                            arena_string(arena, place->function), reason, place->function_line});
    }
    arena_free(&scratch);
    return missed;
}

void included_skip(Arena *arena, const SkippedList *missed, const char *includer, const char *only,
                   Result *result)
{
    for (const Skipped *each = missed->items; each < missed->items + missed->count; each++)
        if (!only || strcmp(each->name, only) == 0)
            LIST_PUSH(arena, &result->skipped,
                      (Skipped){each->file ? included_name(arena, each->file, includer) : includer,
                                arena_string(arena, each->name), arena_string(arena, each->reason),
                                each->line});
}
