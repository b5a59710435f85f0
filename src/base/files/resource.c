#include "base/files/resource.h"

#include "base/files/file.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static char library_path[PATH_MAX]; /* the library's file, or empty */

void resource_set_library(const char *library)
{
    if (!realpath(library, library_path))
        *library_path = '\0';
}

/* The link is read and not followed, since an upgrade may have replaced the file by now. */
static const char *program_folder(Arena *arena, Error *error)
{
    char *path = arena_alloc(arena, PATH_MAX + 1, 1);
    if (readlink("/proc/self/exe", path, PATH_MAX) > 0)
        return dirname(path);
    error_system(error, "/proc/self/exe", "find the running program");
    error_hint(error, "mount /proc");
    return NULL;
}

const char *resource_find(Arena *arena, const char *name, Error *error)
{
    static const char *const program_folders[] = {"lib/perfcast", "../lib/perfcast", NULL};
    static const char *const library_folders[] = {"perfcast", NULL};
    const char *const *candidates = *library_path ? library_folders : program_folders;
    const char *folder =
        *library_path ? dirname(arena_string(arena, library_path)) : program_folder(arena, error);
    if (!folder)
        return NULL;
    for (const char *const *home = candidates; *home; home++) {
        const char *path = arena_format(arena, "%s/%s/%s", folder, *home, name);
        if (file_exists(path))
            return path;
    }
    error_set(error, "cannot find %s/%s in %s%s", *candidates, name,
              *library_path ? "" : "or beside ", folder);
    error_hint(error, "run `make` or `make install` again");
    return NULL;
}
