#include "project/home.h"

#include "base/file.h"
#include "base/progress.h"
#include "records/json.h"
#include "records/result_read.h"

#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <string.h>

#define HOME_NAME ".perfcast"
enum { LARGEST_MEASUREMENT = 256 << 20 };

static const char *inside(Arena *arena, const char *folder, const char *name)
{
    return arena_format(arena, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name);
}

const char *home_choose(Arena *arena, const char *path)
{
    const char *start = file_resolve(arena, strcmp(path, "-") == 0 ? "." : path);
    start = !start ? "." : file_is_folder(start) ? start : dirname(arena_string(arena, start));
    for (const char *folder = start, *last = ""; strcmp(folder, last) != 0;
         last = folder, folder = dirname(arena_string(arena, folder)))
        if (file_is_folder(inside(arena, folder, HOME_NAME)) ||
            file_exists(inside(arena, folder, ".git")))
            return inside(arena, folder, HOME_NAME);
    return inside(arena, start, HOME_NAME);
}

const char *home_find(Arena *arena, const char *path)
{
    const char *home = home_choose(arena, path);
    return file_is_folder(home) ? home : NULL;
}

const char *home_model(Arena *arena, const char *home)
{
    const char *path = home ? inside(arena, home, HOME_MODEL) : NULL;
    return path && file_is_regular(path) ? path : NULL;
}

/* Keyed as definition_key has it. */
typedef struct {
    Map files, hashes;
} Versions;

static const char *definition_key(Arena *arena, const char *file, const char *name, int line)
{
    return arena_format(arena, "%d %s %s", line, name, file);
}

static uint64_t find_version(Arena *arena, Versions *versions, const FunctionResult *function)
{
    const char *file = function->file, *key;
    if (++*map_slot(arena, &versions->files, file, strlen(file), 0) == 1 && file_is_regular(file)) {
        Source *source = source_open(file, &(SourceOptions){0}, &(Error){0});
        for (size_t i = 0; source && i < source_function_count(source); i++) {
            const SourceFunction *own = source_function(source, i);
            key = definition_key(arena, file, own->name, own->line);
            map_slot(arena, &versions->hashes, key, strlen(key), own->hash);
        }
        source_close(source);
    }
    key = definition_key(arena, file, function->name, function->line);
    return *map_slot(arena, &versions->hashes, key, strlen(key), 0);
}

/* A source that is newer than the program may no longer be what ran. */
const char *home_save_measurement(Arena *arena, const char *home, const Result *run, Error *error)
{
    Result saved = *run;
    Versions versions = {0};
    const char *edited = NULL;
    saved.functions.items = ARENA_NEW(arena, FunctionResult, run->functions.count);
    for (size_t i = 0; i < run->functions.count; i++) {
        FunctionResult *function = &saved.functions.items[i];
        *function = run->functions.items[i];
        if (function->object && file_is_newer(function->file, function->object))
            edited = function->file;
        else
            function->hash = find_version(arena, &versions, function);
    }
    if (edited)
        progress_note("perfcast: %s is newer than the program, so its figures will not stand "
                      "beside forecasts; build and measure again",
                      edited);
    Buffer text = {0};
    json_t *root = result_to_json(&saved);
    json_put(&text, root, true);
    json_decref(root);
    const char *path = inside(arena, home, HOME_MEASUREMENT);
    bool ok = folder_create(home, error) && file_write(path, text.bytes, text.size, error);
    buffer_free(&text);
    return ok ? path : NULL;
}

/* The project may have moved, so only a file's own name counts. */
static const char *version_key(Arena *arena, const FunctionResult *function)
{
    return arena_format(arena, "%" PRIx64 " %s", function->hash, file_name(function->file));
}

static void put_beside(Arena *arena, const Result *run, Result *forecast)
{
    Map places = {0};
    for (size_t i = 0; i < run->functions.count; i++) {
        const char *key = version_key(arena, &run->functions.items[i]);
        map_slot(arena, &places, key, strlen(key), i);
    }
    for (size_t i = 0, place; i < forecast->functions.count; i++) {
        FunctionResult *function = &forecast->functions.items[i];
        const char *key = version_key(arena, function);
        if (!map_find(&places, key, strlen(key), &place))
            continue;
        const FunctionResult *ran = &run->functions.items[place];
        Measured *measured = ARENA_NEW(arena, Measured, 1);
        *measured = (Measured){ran->origin, run->cpu, ran->shares,
                               fmin((double)ran->cycles / fmax((double)run->total->cycles, 1), 1)};
        function->measured = measured;
    }
}

void home_add_measurement(Arena *arena, const char *home, Result *forecast, StringList *warnings)
{
    const char *path = home ? inside(arena, home, HOME_MEASUREMENT) : NULL;
    if (!path || !file_is_regular(path))
        return;
    Bytes text;
    Result run;
    Error error;
    bool is_read = file_read(arena, path, LARGEST_MEASUREMENT, &text, &error) &&
                   result_read(arena, path, text.bytes, &run, &error);
    if (is_read && !run.total)
        error_at(&error, path, 0, "not a run of `measure`");
    if (is_read && run.total)
        put_beside(arena, &run, forecast);
    else
        LIST_PUSH(arena, warnings,
                  arena_format(arena, "%s; `measure --save` replaces it", error_line(&error).text));
}
