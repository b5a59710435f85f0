#include "records/run_file.h"

#include <string.h>

const char *file_role_name(FileRole role)
{
    static const char *const names[FILE_ROLE_COUNT] = {"code", "input", "output"};
    return names[role];
}

const RunFile *run_files_find(const RunFiles *files, const char *path)
{
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->items[i].path, path) == 0)
            return &files->items[i];
    return NULL;
}

/* Each separator is a part too, so that the parts say all that the argument does. */
StringList run_files_split(Arena *arena, const char *argument)
{
    StringList parts = {0};
    for (size_t size; *argument; argument += size) {
        size = strcspn(argument, " \t\n=<>;|&'\"");
        size += size == 0;
        LIST_PUSH(arena, &parts, arena_copy(arena, argument, size));
    }
    return parts;
}
