#include "project/home.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/progress.h"
#include "base/text.h"
#include "records/json.h"
#include "records/result_read.h"

#include <libgen.h>
#include <math.h>
#include <string.h>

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

/* What makes `run` unfit, and not the one that is saved at `path`; or NULL. A program that always
 * has threads thus replaces its last run, but not with one that crashed. */
static const Warning *find_new_flaw(const char *path, const Result *run)
{
    Arena scratch = {0};
    Bytes text;
    Result saved;
    const Warning *flaw = NULL;
    bool is_read = warnings_unfit(&run->warnings) && file_is_regular(path) &&
                   text_read(&scratch, path, LARGEST_MEASUREMENT, TEXT_UTF8, &text, &(Error){0}) &&
                   result_read(&scratch, path, text.bytes, &saved, &(Error){0}) && saved.total;
    for (size_t i = 0; is_read && !flaw && i < run->warnings.count; i++) {
        WarningKind kind = run->warnings.items[i].kind;
        if (warning_is_unfit(kind) && !warnings_find(&saved.warnings, kind))
            flaw = &run->warnings.items[i];
    }
    arena_free(&scratch);
    return flaw;
}

/* A source that is newer than the program may no longer be what ran. */
bool home_save_measurement(Arena *arena, const char *home, const Result *run, Error *error)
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
    const Warning *unfit = find_new_flaw(path, run);
    path = unfit ? inside(arena, home, HOME_UNFIT) : path;
    bool ok = folder_create(home, error) && file_write(path, text.bytes, text.size, error);
    buffer_free(&text);
    if (ok && unfit)
        progress_note("perfcast: this run is unfit (%s), so the saved run stays; this one is in %s",
                      warning_key(unfit->kind), path);
    else if (ok)
        progress_note("perfcast: saved %s", path);
    return ok;
}

struct SavedRun {
    Map places; /* by version_key */
    Measured *functions;
};

static uint64_t version_key(const char *file, uint64_t hash)
{
    return hash_bytes(hash, file, strlen(file));
}

/* Where a file of the run is now, or NULL. The project may have moved or been copied, so a path
 * outside `root` stands for the longest end of it that is there. */
static const char *find_again(Arena *arena, const char *root, const char *path)
{
    const char *whole = file_resolve(arena, path);
    if (whole && strncmp(whole, inside(arena, root, ""), strlen(inside(arena, root, ""))) == 0)
        return whole;
    for (const char *end = path; end; end = strchr(end + 1, '/'))
        if (file_is_regular(inside(arena, root, end)))
            return file_resolve(arena, inside(arena, root, end));
    return whole;
}

static const SavedRun *index_run(Arena *arena, Arena *scratch, const char *home, const Result *run)
{
    const char *root = dirname(arena_string(scratch, home));
    SavedRun *saved = ARENA_NEW(arena, SavedRun, 1);
    saved->functions = ARENA_NEW(arena, Measured, run->functions.count);
    const char *cpu = arena_string(arena, run->cpu);
    for (size_t i = 0; i < run->functions.count; i++) {
        const FunctionResult *ran = &run->functions.items[i];
        const char *file =
            ran->hash && !result_is_thin(ran) ? find_again(scratch, root, ran->file) : NULL;
        if (!file)
            continue;
        uint64_t key = version_key(file, ran->hash);
        map_slot(arena, &saved->places, &key, sizeof key, i);
        saved->functions[i] =
            (Measured){ran->origin, cpu, ran->shares,
                       fmin((double)ran->cycles / fmax((double)run->total->cycles, 1), 1)};
    }
    return saved;
}

const SavedRun *home_open_run(Arena *arena, const char *home, StringList *warnings)
{
    const char *path = home ? inside(arena, home, HOME_MEASUREMENT) : NULL;
    if (!path || !file_is_regular(path))
        return NULL;
    Arena scratch = {0};
    Bytes text;
    Result run;
    Error error;
    bool is_read = text_read(&scratch, path, LARGEST_MEASUREMENT, TEXT_UTF8, &text, &error) &&
                   result_read(&scratch, path, text.bytes, &run, &error);
    if (is_read && !run.total)
        error_at(&error, path, 0, "not a run of `measure`");
    const SavedRun *saved = is_read && run.total ? index_run(arena, &scratch, home, &run) : NULL;
    if (!saved)
        LIST_PUSH(arena, warnings,
                  arena_format(arena, "%s; `measure --save` replaces it", error_line(&error).text));
    arena_free(&scratch);
    return saved;
}

const Measured *home_measured(const SavedRun *run, const char *file, uint64_t hash)
{
    uint64_t key = version_key(file ? file : "", hash);
    size_t place;
    return run && map_find(&run->places, &key, sizeof key, &place) ? &run->functions[place] : NULL;
}

void home_add_measurement(Arena *arena, const char *home, Result *forecast, StringList *warnings)
{
    const SavedRun *run = home_open_run(arena, home, warnings);
    const char *file = NULL;
    for (size_t i = 0; run && i < forecast->functions.count; i++) {
        FunctionResult *function = &forecast->functions.items[i];
        if (i == 0 || function->file != function[-1].file)
            file = file_resolve(arena, function->file);
        function->measured = home_measured(run, file, function->hash);
    }
}
