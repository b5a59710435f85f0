#include "profile/profile.h"

#include "records/function_names.h"

#include <fcntl.h>
#include <stdlib.h>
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

static uint32_t find_function(Profile *profile, const CodePlace *place, const char *object)
{
    Arena *arena = &profile->arena;
    const char *name = place->function ? place->function : *object ? basename(object) : "[no file]";
    size_t fresh = profile->functions.count;
    size_t index = *function_place_slot(
        arena, &profile->function_indexes,
        (FunctionPlace){name, place->file, object, place->function_line}, fresh);
    if (index == fresh)
        LIST_PUSH(arena, &profile->functions,
                  (ProfileFunction){arena_string(arena, name), arena_string(arena, place->file),
                                    object, place->function_line,
                                    profile->focus && name_matches(name, profile->focus),
                                    place->function_line > 0 && !path_is_of_system(object) &&
                                        !path_is_of_system(place->file),
                                    place->function != NULL});
    return (uint32_t)index;
}

static const InlineStack *intern_inline_stack(Profile *profile, const InlineFrame *frames,
                                              uint32_t count)
{
    size_t size = count * sizeof *frames, fresh = profile->inline_stacks.count;
    size_t index = *map_slot(&profile->arena, &profile->inline_stack_indexes, frames, size, fresh);
    if (index == fresh) {
        InlineStack *inline_stack = arena_alloc(&profile->arena, 1, sizeof *inline_stack + size);
        inline_stack->number = (uint32_t)index;
        inline_stack->count = count;
        memcpy(inline_stack->frames, frames, size);
        LIST_PUSH(&profile->arena, &profile->inline_stacks, inline_stack);
    }
    return profile->inline_stacks.items[index];
}

/* A function that was inlined into itself keeps its outermost place. */
static void place_site(Profile *profile, InstructionProfile *site, size_t object, uint64_t offset)
{
    CodePlaces places = binary_locate(profile_binary(profile, object), offset);
    InlineFrame frames[MAX_PLACES];
    uint32_t count = 0;
    for (int i = profile->no_inline ? places.count - 1 : 0; i < places.count; i++) {
        uint32_t index =
            find_function(profile, &places.items[i], profile->objects.items[object].path);
        const ProfileFunction *function = &profile->functions.items[index];
        site->is_borrowed |= count == 0 && !function->is_own;
        if (!function->is_own && !function->is_focus && !profile->inline_library &&
            i + 1 < places.count)
            continue;
        *(count == 0 ? &site->line : &frames[count - 1].call_line) = places.items[i].line;
        uint32_t earlier = 0;
        while (earlier < count && frames[earlier].function != index)
            earlier++;
        count = earlier;
        frames[count++] = (InlineFrame){index};
    }
    site->inline_stack = intern_inline_stack(profile, frames, count);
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

bool profile_is_in_focus(const Profile *profile, const InlineStack *inline_stack)
{
    for (uint32_t i = 0; i < inline_stack->count; i++)
        if (profile->functions.items[inline_stack->frames[i].function].is_focus)
            return true;
    return false;
}

const ProfileFunction *profile_own_function(const Profile *profile, const InstructionProfile *site)
{
    for (uint32_t i = 0; i < site->inline_stack->count; i++) {
        const ProfileFunction *function =
            &profile->functions.items[site->inline_stack->frames[i].function];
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

FunctionPlace profile_function_place(Arena *arena, const Profile *profile, uint32_t function)
{
    const ProfileFunction *own = &profile->functions.items[function];
    return function_place_copy(arena,
                               (FunctionPlace){own->name, own->file, own->object, own->line});
}

static int by_identity(const void *left, const void *right, void *functions)
{
    const ProfileFunction *a = (const ProfileFunction *)functions + *(const uint32_t *)left,
                          *b = (const ProfileFunction *)functions + *(const uint32_t *)right;
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->file, b->file);
    order = order ? order : a->line - b->line;
    return order ? order : strcmp(a->object, b->object);
}

const uint32_t *profile_rank_functions(Arena *arena, const Profile *profile)
{
    size_t count = profile->functions.count;
    uint32_t *order = ARENA_NEW(arena, uint32_t, count), *ranks = ARENA_NEW(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, by_identity, profile->functions.items);
    for (uint32_t i = 0; i < count; i++)
        ranks[order[i]] = i;
    return ranks;
}

void profile_count_calls(Profile *profile, const InstructionProfile *site, uint32_t callee,
                         uint64_t count)
{
    uint32_t key[] = {site->number, callee};
    size_t fresh = profile->calls.count;
    size_t index = *map_slot(&profile->arena, &profile->call_indexes, key, sizeof key, fresh);
    if (index == fresh)
        LIST_PUSH(&profile->arena, &profile->calls, (ProfileCalls){site, callee});
    profile->calls.items[index].count += count;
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
    contexts_free(&profile->contexts);
    kept_windows_free(&profile->kept);
    arena_free(&profile->arena);
    *profile = (Profile){0};
}

uint32_t inline_stack_descend(const InlineStack *inline_stack, ProfileContexts *contexts,
                              uint32_t context,
                              uint32_t (*enter)(ProfileContexts *, uint32_t, ContextStep))
{
    for (uint32_t i = inline_stack->count - 1; i-- > 0;) {
        const InlineFrame *frame = &inline_stack->frames[i];
        context = enter(contexts, context, (ContextStep){frame->function, frame->call_line, true});
    }
    return context;
}
