#include "project/project_dir.h"

#include "base/files/file.h"

#include <libgen.h>
#include <string.h>

static const char *inside(Arena *arena, const char *folder, const char *name)
{
    return arena_format(arena, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name);
}

const char *project_dir_choose(Arena *arena, const char *path)
{
    const char *start = file_resolve(arena, strcmp(path, "-") == 0 ? "." : path);
    start = !start ? "." : file_is_folder(start) ? start : dirname(arena_string(arena, start));
    for (const char *folder = start, *last = ""; strcmp(folder, last) != 0;
         last = folder, folder = dirname(arena_string(arena, folder)))
        if (file_is_folder(inside(arena, folder, PROJECT_DIR_NAME)) ||
            file_exists(inside(arena, folder, ".git")))
            return inside(arena, folder, PROJECT_DIR_NAME);
    return inside(arena, start, PROJECT_DIR_NAME);
}

const char *project_dir_find(Arena *arena, const char *path)
{
    const char *project_dir = project_dir_choose(arena, path);
    return file_is_folder(project_dir) ? project_dir : NULL;
}

const char *project_dir_model(Arena *arena, const char *project_dir)
{
    const char *path = project_dir ? inside(arena, project_dir, PROJECT_DIR_MODEL) : NULL;
    return path && file_is_regular(path) ? path : NULL;
}
