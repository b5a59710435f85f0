#include "project/gate/outputs.h"

#include "base/hash.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_KEPT = 4 << 20 };

bool outputs_add(Arena *arena, Outputs *outputs, const char *name, const char *path, Error *error)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    size_t size = file >= 0 && fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : "";
    bool ok = (file >= 0 && bytes != MAP_FAILED) || error_system(error, path, "read");
    if (file >= 0)
        close(file);
    if (!ok)
        return false;
    char *kept = size <= LARGEST_KEPT ? arena_copy(arena, bytes, size)
                                      : arena_format(arena, "%zu bytes with the SHA-256 %s\n", size,
                                                     hash_sha256(bytes, size).hex);
    LIST_PUSH(arena, outputs, (Output){name, {kept, size <= LARGEST_KEPT ? size : strlen(kept)}});
    if (size > 0)
        munmap(bytes, size);
    return true;
}

static const Output *find_output(const Outputs *outputs, const char *name)
{
    for (size_t i = 0; i < outputs->count; i++)
        if (strcmp(outputs->items[i].name, name) == 0)
            return &outputs->items[i];
    return NULL;
}

static const char *first_missing(const Outputs *outputs, const Outputs *others)
{
    for (size_t i = 0; i < outputs->count; i++)
        if (!find_output(others, outputs->items[i].name))
            return outputs->items[i].name;
    return NULL;
}

bool outputs_compare(Arena *arena, const GateStage *stage, const Outputs *old, const Outputs *new,
                     const Tolerance *tolerance, const char **difference, Error *error)
{
    const char *gone = first_missing(old, new), *added = first_missing(new, old);
    *difference = gone || added ? arena_format(arena, "Only the %s version wrote %s.",
                                               gone ? "old" : "new", gone ? gone : added)
                                : NULL;
    const char *expected = stage_fresh_file(arena, stage, "expected");
    const char *found = stage_fresh_file(arena, stage, "found");
    for (size_t i = 0; !*difference && i < old->count; i++) {
        Bytes then = old->items[i].contents, now = find_output(new, old->items[i].name)->contents;
        if (then.size == now.size && memcmp(then.bytes, now.bytes, now.size) == 0)
            continue;
        if (!file_write(expected, then.bytes, then.size, error) ||
            !file_write(found, now.bytes, now.size, error))
            return false;
        const char *where = output_difference(arena, expected, found, tolerance, &(Map){0});
        if (where)
            *difference =
                arena_format(arena, "The versions differ in %s: %s.", old->items[i].name, where);
    }
    return true;
}
