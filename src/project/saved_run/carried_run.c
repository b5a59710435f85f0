#include "project/saved_run/carried_run.h"

#include "base/hash.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_KEPT = 4 << 20 };

typedef struct {
    const char *file;     /* as the run names it */
    const char *resolved; /* or NULL if it is gone */
    bool has_sections;    /* one for each function, which changes the length of some jumps */
} RanUnit;

struct CarriedRun {
    Result result;
    uint64_t digest;
    const char *root;
    LIST(RanUnit) units;
};

const CarriedRun *carried_run_index(Arena *arena, const Result *result, json_t *code,
                                    const char *root, uint64_t digest)
{
    CarriedRun *run = ARENA_NEW(arena, CarriedRun, 1);
    *run = (CarriedRun){*result, digest, root};
    const char *file;
    json_t *producer;
    json_object_foreach(json_object_get(code, "units"), file, producer)
        LIST_PUSH(arena, &run->units,
                  (RanUnit){arena_string(arena, file), file_resolve(arena, file),
                            json_is_string(producer) &&
                                strstr(json_string_value(producer), " -ffunction-sections")});
    return run;
}

/* The project may have moved since the run, so a file outside it may stand for one inside. */
static const RanUnit *find_unit(const CarriedRun *run, const char *path)
{
    const RanUnit *moved = NULL;
    for (size_t i = 0; run && path && i < run->units.count; i++) {
        const RanUnit *unit = &run->units.items[i];
        const char *whole = unit->resolved ? unit->resolved : unit->file;
        if (strcmp(whole, path) == 0)
            return unit;
        if (!path_is_within(whole, run->root) && path_is_within(path, run->root) &&
            file_has_suffix(unit->file, path + strlen(run->root)) &&
            (!moved || strlen(unit->file) < strlen(moved->file)))
            moved = unit;
    }
    return moved;
}

bool carried_run_has_unit(const CarriedRun *run, const char *path)
{
    return find_unit(run, path) != NULL;
}

bool carried_run_add_unit(Arena *arena, const CarriedRun *run, const char *path,
                          const CompileRequest sides[2], CarryUnits *units)
{
    const RanUnit *ran = find_unit(run, path);
    if (!ran)
        return false;
    CarryUnit unit = {{sides[CARRY_OLD], sides[CARRY_NEW]}, ran->file};
    CompileArguments more = {0};
    if (ran->has_sections)
        LIST_PUSH(arena, &more.of[ARGUMENT_FLAG], "-ffunction-sections");
    for (int side = CARRY_OLD; side <= CARRY_NEW; side++)
        unit.sides[side].arguments = arguments_merge(arena, &sides[side].arguments, &more);
    LIST_PUSH(arena, units, unit);
    return true;
}

CarriedDiff *carried_run_compare(Arena *arena, const CarriedRun *run, const CarryUnits *units,
                                 const Cpu *cpu, int threads)
{
    if (!run || units->count == 0)
        return NULL;
    if (!cpu || strcmp(cpu_name(cpu), run->result.cpu) != 0)
        cpu = cpu_find(arena, run->result.cpu, &(Error){0});
    DiskCache *cache = NULL;
    disk_cache_open(arena, &cache, &(Error){0});
    CarriedDiff *carried =
        carry_compare(arena, &(CarryRequest){&run->result, cpu, *units, cache, threads});
    disk_cache_close(cache);
    return carried;
}

/* ---- The text that ran ---- */

static Sha256 text_key(Arena *arena, uint64_t digest, const char *file)
{
    const char *key = arena_format(arena, "text that ran %" PRIx64 " %s", digest, file);
    return hash_sha256(key, strlen(key));
}

void carried_run_keep_texts(Arena *arena, const Result *result, uint64_t digest)
{
    DiskCache *cache = NULL;
    disk_cache_open(arena, &cache, &(Error){0});
    StringList kept = {0};
    for (size_t i = 0; cache && result->assembly && i < result->functions.count; i++) {
        const FunctionResult *function = &result->functions.items[i];
        Bytes text;
        if (!function->hash || !file_has_suffix(function->file, ".c") ||
            strings_contain(&kept, function->file) ||
            !file_read(arena, function->file, LARGEST_KEPT, &text, &(Error){0}))
            continue;
        Sha256 key = text_key(arena, digest, function->file);
        disk_cache_store(cache, &key, text.bytes, text.size);
        LIST_PUSH(arena, &kept, function->file);
    }
    disk_cache_close(cache);
}

bool carried_run_find_text(Arena *arena, const CarriedRun *run, const char *path, Bytes *text)
{
    const RanUnit *unit = find_unit(run, path);
    DiskCache *cache = NULL;
    if (!unit || !disk_cache_open(arena, &cache, &(Error){0}) || !cache)
        return false;
    Sha256 key = text_key(arena, run->digest, unit->file);
    bool is_found = disk_cache_find(arena, cache, &key, text);
    if (is_found)
        text->bytes = arena_copy(arena, text->bytes, text->size);
    disk_cache_close(cache);
    return is_found;
}
