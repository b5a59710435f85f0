#include "library/memory_file.h"

#include "base/buffer.h"
#include "base/files/file.h"

#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool memory_file_open(const char *name, const char *text, size_t size, MemoryFile *file,
                      Error *error)
{
    /* By our number, since the compiler has a /proc/self of its own. */
    char number[16] = "";
    if (readlink("/proc/self", number, sizeof number - 1) < 0)
        return error_system(error, "/proc/self", "read");
    int descriptor = memfd_create("perfcast", MFD_CLOEXEC);
    *file = (MemoryFile){descriptor, .name = name};
    snprintf(file->path, sizeof file->path, "/proc/%s/fd/%d", number, descriptor);
    if (descriptor >= 0 && descriptor_write(descriptor, text, size))
        return true;
    error_system(error, name, "keep its text");
    if (descriptor >= 0)
        memory_file_close(file);
    return false;
}

void memory_file_close(const MemoryFile *file)
{
    close(file->descriptor);
}

const char *memory_file_folder(Arena *arena, const MemoryFile *file)
{
    return dirname(arena_string(arena, file->name));
}

static const char *rename_in(Arena *arena, const MemoryFile *file, const char *text)
{
    Buffer out = {0};
    for (const char *found; (found = strstr(text, file->path)); text = found + strlen(file->path)) {
        buffer_append(&out, text, (size_t)(found - text));
        buffer_put(&out, file->name);
    }
    const char *renamed = arena_format(arena, "%s%s", buffer_text(&out), text);
    buffer_free(&out);
    return renamed;
}

void memory_file_rename(Arena *arena, const MemoryFile *file, Result *result, StringList *warnings)
{
    const char *name = arena_string(arena, file->name);
    for (size_t i = 0; i < result->functions.count; i++)
        if (strcmp(result->functions.items[i].file, file->path) == 0)
            result->functions.items[i].file = name;
    for (size_t i = 0; i < result->skipped.count; i++)
        if (strcmp(result->skipped.items[i].file, file->path) == 0)
            result->skipped.items[i].file = name;
    for (size_t i = 0; i < result->warnings.count; i++)
        result->warnings.items[i].message =
            rename_in(arena, file, result->warnings.items[i].message);
    for (size_t i = 0; i < warnings->count; i++)
        warnings->items[i] = rename_in(arena, file, warnings->items[i]);
}
