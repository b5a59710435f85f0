#include "profile/profile.h"

#include "base/buffer.h"
#include "records/result.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

size_t profile_object(Profile *profile, const char *path)
{
    Arena *arena = &profile->arena;
    size_t pinned;
    if (map_find(&profile->pinned_objects, path, strlen(path), &pinned))
        return pinned;
    struct stat status;
    bool present = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    const char *key =
        present ? arena_format(arena, "%ju %s", (uintmax_t)status.st_ino, path) : path;
    size_t fresh = profile->objects.count;
    size_t index = *map_slot(arena, &profile->object_indexes, key, strlen(key), fresh);
    if (index == fresh)
        LIST_PUSH(arena, &profile->objects,
                  (ProfileObject){arena_string(arena, path),
                                  present ? open(path, O_RDONLY | O_CLOEXEC) : -1});
    return index;
}

void profile_pin_object(Profile *profile, const char *path, int descriptor)
{
    Arena *arena = &profile->arena;
    *map_slot(arena, &profile->pinned_objects, path, strlen(path), 0) = profile->objects.count;
    LIST_PUSH(arena, &profile->objects, (ProfileObject){arena_string(arena, path), descriptor});
}

/* A build or a test suite runs many programs, whose indexes would not all fit in memory. */
Binary *profile_binary(Profile *profile, size_t index)
{
    ProfileObject *objects = profile->objects.items;
    if (objects[index].binary)
        return objects[index].binary;
    size_t *oldest = &profile->open_objects[profile->open_count % OPEN_BINARIES];
    if (profile->open_count++ >= OPEN_BINARIES) {
        binary_close(objects[*oldest].binary);
        objects[*oldest].binary = NULL;
    }
    *oldest = index;
    return objects[index].binary = binary_open(objects[index].descriptor);
}

static bool is_of_system(const char *path)
{
    static const char *const patterns[] = {
        "/lib/*",          "/lib64/*", "/usr/lib*",    "/usr/include/*",  "/usr/local/include/*",
        "*/include/c++/*", "/rustc/*", "/rust/deps/*", "*/rustlib/src/*", "*/.cargo/registry/*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}

/* A function with a source file is the same one in every object that holds a copy of it. */
static uint32_t find_function(Profile *profile, const CodePlace *place, const char *object)
{
    Arena *arena = &profile->arena;
    const char *name = place->function ? place->function : *object ? basename(object) : "[no file]";
    Buffer key = {0};
    buffer_format(&key, "%d %zu %s%s", place->function_line, strlen(name), name,
                  *place->file ? place->file : object);
    size_t fresh = profile->functions.count;
    size_t index = *map_slot(arena, &profile->function_indexes, key.bytes, key.size, fresh);
    buffer_free(&key);
    if (index == fresh)
        LIST_PUSH(arena, &profile->functions,
                  (ProfileFunction){arena_string(arena, name), arena_string(arena, place->file),
                                    object, place->function_line,
                                    place->function_line > 0 && !is_of_system(object) &&
                                        !is_of_system(place->file)});
    return (uint32_t)index;
}

static const InlineStack *intern_inline_stack(Profile *profile, const uint32_t *functions,
                                              uint32_t count)
{
    size_t size = count * sizeof *functions, fresh = profile->inline_stacks.count;
    size_t index =
        *map_slot(&profile->arena, &profile->inline_stack_indexes, functions, size, fresh);
    if (index == fresh) {
        InlineStack *inline_stack = arena_alloc(&profile->arena, 1, sizeof *inline_stack + size);
        inline_stack->count = count;
        memcpy(inline_stack->functions, functions, size);
        LIST_PUSH(&profile->arena, &profile->inline_stacks, inline_stack);
    }
    return profile->inline_stacks.items[index];
}

/* A function that was inlined into itself keeps its outermost place. */
static void place_site(Profile *profile, InstructionProfile *site, size_t object, uint64_t offset)
{
    CodePlaces places = binary_locate(profile_binary(profile, object), offset);
    int first = profile->no_inline ? places.count - 1 : 0;
    uint32_t functions[MAX_PLACES], count = 0;
    for (int i = first; i < places.count; i++) {
        uint32_t function =
            find_function(profile, &places.items[i], profile->objects.items[object].path);
        uint32_t earlier = 0;
        while (earlier < count && functions[earlier] != function)
            earlier++;
        count = earlier;
        functions[count++] = function;
    }
    site->inline_stack = intern_inline_stack(profile, functions, count);
    site->line = places.items[first].line;
}

InstructionProfile *profile_site(Profile *profile, size_t object, uint64_t offset)
{
    Arena *arena = &profile->arena;
    uint64_t key[] = {object, offset / SITE_CHUNK_BYTES};
    size_t fresh = profile->site_chunks.count;
    size_t chunk = *map_slot(arena, &profile->chunk_indexes, key, sizeof key, fresh);
    if (chunk == fresh)
        LIST_PUSH(arena, &profile->site_chunks, ARENA_NEW(arena, uint32_t, SITE_CHUNK_BYTES));
    uint32_t *number = &profile->site_chunks.items[chunk][offset % SITE_CHUNK_BYTES];
    if (*number == 0) {
        InstructionProfile *site = ARENA_NEW(arena, InstructionProfile, 1);
        *site =
            (InstructionProfile){NULL, offset, (uint32_t)object, (uint32_t)profile->sites.count};
        place_site(profile, site, object, offset);
        LIST_PUSH(arena, &profile->sites, site);
        *number = (uint32_t)profile->sites.count;
    }
    return profile->sites.items[*number - 1];
}

const InstructionProfile *profile_find_site(const Profile *profile, size_t object, uint64_t offset)
{
    uint64_t key[] = {object, offset / SITE_CHUNK_BYTES};
    size_t chunk;
    uint32_t number = map_find(&profile->chunk_indexes, key, sizeof key, &chunk)
                          ? profile->site_chunks.items[chunk][offset % SITE_CHUNK_BYTES]
                          : 0;
    return number ? profile->sites.items[number - 1] : NULL;
}

bool profile_function_is(const Profile *profile, uint32_t function, const char *name)
{
    return function_name_matches(profile->functions.items[function].name, name);
}

bool profile_site_is_in(const Profile *profile, const InstructionProfile *site, const char *name)
{
    for (uint32_t i = 0; i < site->inline_stack->count; i++)
        if (profile_function_is(profile, site->inline_stack->functions[i], name))
            return true;
    return false;
}

const ProfileFunction *profile_own_function(const Profile *profile, const InstructionProfile *site)
{
    for (uint32_t i = 0; i < site->inline_stack->count; i++) {
        const ProfileFunction *function =
            &profile->functions.items[site->inline_stack->functions[i]];
        if (function->is_own)
            return function;
    }
    return NULL;
}

SourceLine profile_own_line(Profile *profile, const InstructionProfile *site)
{
    const ProfileFunction *own = profile_own_function(profile, site);
    CodePlaces places = binary_locate(profile_binary(profile, site->object), site->offset);
    for (const CodePlace *place = places.items; place < places.items + places.count; place++)
        if (place->source.line > 0 && place->function_line == own->line &&
            strcmp(place->file, own->file) == 0)
            return (SourceLine){arena_string(&profile->arena, place->source.file),
                                place->source.line};
    return (SourceLine){own->file, own->line};
}

/* Go moves a stack that has to grow, and the tracer takes the copy for a new one. */
bool profile_knows_calls(const Profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++)
        if (strcmp(profile->functions.items[i].name, "runtime.copystack") == 0)
            return false;
    return !profile->calls_lost;
}

void profile_free(Profile *profile)
{
    for (size_t i = 0; i < profile->objects.count; i++) {
        const ProfileObject *object = &profile->objects.items[i];
        if (object->binary)
            binary_close(object->binary);
        if (object->descriptor >= 0)
            close(object->descriptor);
    }
    kept_windows_free(&profile->kept);
    arena_free(&profile->arena);
    *profile = (Profile){0};
}

void sampled_cost_add(SampledCost *sum, const SampledCost *part)
{
    sum->passes += part->passes;
    sum->time += part->time;
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        sum->slots[kind] += part->slots[kind];
}
