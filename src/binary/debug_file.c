/* The places are those that GDB looks in, and PROGRAM.debug beside the program. A build ID tells
 * whether a file belongs to the program; without one, the checksum in the link does. */
#include "binary/debug_file.h"

#include "base/arena.h"
#include "base/files/file.h"
#include "base/progress.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define SYSTEM_FOLDER "/usr/lib/debug"

typedef struct {
    Arena arena;
    const char *path; /* of the program; NULL if it has none now */
    const unsigned char *id;
    ssize_t id_size;
    const char *link;
    GElf_Word checksum;
    StringList candidates;
} DebugFileSearch;

static void list_roots(Arena *arena, StringList *roots)
{
    const char *setting = getenv("PERFCAST_DEBUG_PATH");
    for (char *rest = arena_string(arena, setting ? setting : ""); rest;) {
        const char *root = strsep(&rest, ":");
        if (*root)
            LIST_PUSH(arena, roots, root);
    }
    LIST_PUSH(arena, roots, SYSTEM_FOLDER);
}

static void list_by_id(DebugFileSearch *search, const StringList *roots)
{
    Arena *arena = &search->arena;
    const char *digits = "";
    for (ssize_t i = 0; i < search->id_size; i++)
        digits = arena_format(arena, "%s%02x", digits, search->id[i]);
    for (size_t i = 0; i < roots->count; i++)
        LIST_PUSH(
            arena, &search->candidates,
            arena_format(arena, "%s/.build-id/%.2s/%s.debug", roots->items[i], digits, digits + 2));
}

static void list_by_name(DebugFileSearch *search, const StringList *roots)
{
    Arena *arena = &search->arena;
    const char *own_name = basename(search->path);
    const char *folder = arena_copy(arena, search->path, (size_t)(own_name - search->path));
    const char *name = search->link ? search->link : arena_format(arena, "%s.debug", own_name);
    LIST_PUSH(arena, &search->candidates, arena_format(arena, "%s%s", folder, name));
    LIST_PUSH(arena, &search->candidates, arena_format(arena, "%s.debug/%s", folder, name));
    for (size_t i = 0; i < roots->count; i++)
        LIST_PUSH(arena, &search->candidates,
                  arena_format(arena, "%s%s%s", roots->items[i], folder, name));
}

static bool has_checksum(int descriptor, GElf_Word checksum)
{
    unsigned char block[1 << 16];
    uLong sum = 0;
    off_t at = 0;
    for (ssize_t size; (size = pread(descriptor, block, sizeof block, at)) > 0; at += size)
        sum = crc32(sum, block, (uInt)size);
    return sum == checksum;
}

static bool belongs(const DebugFileSearch *search, const DebugFile *file)
{
    if (elf_kind(file->elf) != ELF_K_ELF)
        return false;
    if (search->id_size == 0)
        return has_checksum(file->descriptor, search->checksum);
    const void *id;
    return dwelf_elf_gnu_build_id(file->elf, &id) == search->id_size &&
           memcmp(id, search->id, (size_t)search->id_size) == 0;
}

static DebugFile open_first(const DebugFileSearch *search)
{
    const char *mismatched = NULL;
    for (size_t i = 0; i < search->candidates.count; i++) {
        const char *path = search->candidates.items[i];
        bool is_regular = file_is_same(path, path);
        if (!is_regular || (search->path && file_is_same(path, search->path)))
            continue;
        DebugFile file = {.descriptor = open(path, O_RDONLY | O_CLOEXEC),
                          .from_system = strstr(path, SYSTEM_FOLDER "/") == path};
        if (file.descriptor < 0)
            continue;
        file.elf = elf_begin(file.descriptor, ELF_C_READ, NULL);
        if (belongs(search, &file))
            return file;
        elf_end(file.elf);
        close(file.descriptor);
        mismatched = path;
    }
    if (mismatched)
        progress_note("perfcast: %s is damaged or from another build, so it is not used",
                      mismatched);
    return (DebugFile){0};
}

DebugFile debug_file_open(Elf *elf, int descriptor)
{
    enum { LONGEST_ID = 64 };
    DebugFileSearch search = {0};
    const void *id = NULL;
    ssize_t id_size = dwelf_elf_gnu_build_id(elf, &id);
    search.id = id;
    search.id_size = id_size >= 2 && id_size <= LONGEST_ID ? id_size : 0;
    search.link = dwelf_elf_gnu_debuglink(elf, &search.checksum);
    search.path =
        file_resolve(&search.arena, arena_format(&search.arena, "/proc/self/fd/%d", descriptor));

    StringList roots = {0};
    list_roots(&search.arena, &roots);
    if (search.id_size > 0)
        list_by_id(&search, &roots);
    if (search.path && (search.link || search.id_size > 0))
        list_by_name(&search, &roots);
    DebugFile file = open_first(&search);
    arena_free(&search.arena);
    return file;
}

void debug_file_close(DebugFile *file)
{
    if (!file->elf)
        return;
    elf_end(file->elf);
    close(file->descriptor);
    *file = (DebugFile){0};
}
