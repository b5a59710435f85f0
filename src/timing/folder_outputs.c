#include "timing/folder_outputs.h"

#include "base/files/file.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *path;
    size_t modified;
} FileTime;

typedef LIST(FileTime) FileTimes;

static bool list_files(Arena *arena, const char *folder, FileTimes *files, Error *error)
{
    StringList names = {0};
    if (!folder_list(arena, folder, &names, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = arena_format(arena, "%s/%s", folder, names.items[i]);
        struct stat status;
        if (lstat(path, &status) != 0)
            return error_system(error, path, "look at");
        if (S_ISDIR(status.st_mode) && !list_files(arena, path, files, error))
            return false;
        size_t modified =
            (size_t)status.st_mtim.tv_sec * 1000000000 + (size_t)status.st_mtim.tv_nsec;
        if (S_ISREG(status.st_mode))
            LIST_PUSH(arena, files, (FileTime){path, modified});
    }
    return true;
}

bool folder_snapshot_take(Arena *arena, const char *folder, FolderSnapshot *snapshot, Error *error)
{
    *snapshot = (FolderSnapshot){folder};
    FileTimes files = {0};
    if (!list_files(arena, folder, &files, error))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        const FileTime *file = &files.items[i];
        map_slot(arena, &snapshot->times, file->path, strlen(file->path), file->modified);
    }
    return true;
}

bool folder_snapshot_written(Arena *arena, const FolderSnapshot *before, StringList *paths,
                             Error *error)
{
    FileTimes files = {0};
    if (!list_files(arena, before->folder, &files, error))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        const FileTime *file = &files.items[i];
        size_t modified;
        if (!map_find(&before->times, file->path, strlen(file->path), &modified) ||
            modified != file->modified)
            LIST_PUSH(arena, paths, file->path);
    }
    return true;
}

bool folder_snapshot_clean(Arena *scratch, const FolderSnapshot *before, Error *error)
{
    StringList written = {0};
    if (!folder_snapshot_written(scratch, before, &written, error))
        return false;
    for (size_t i = 0; i < written.count; i++) {
        const char *path = written.items[i];
        if (!map_find(&before->times, path, strlen(path), NULL) && unlink(path) != 0)
            return error_system(error, path, "delete");
    }
    return true;
}

bool folder_outputs_save(Arena *arena, const FolderSnapshot *before, const char *prefix,
                         FolderOutputs *expected, Error *error)
{
    *expected = (FolderOutputs){0};
    bool ok = folder_snapshot_written(arena, before, &expected->paths, error);
    for (size_t i = 0; ok && i < expected->paths.count; i++) {
        LIST_PUSH(arena, &expected->copies, arena_format(arena, "%s-%zu", prefix, i));
        ok = file_copy(expected->paths.items[i], expected->copies.items[i], error);
    }
    return ok;
}

static const char *first_wrong(Arena *arena, const FolderOutputs *expected, const StringList *found,
                               const Tolerance *tolerance)
{
    const StringList *paths = &expected->paths;
    size_t i = 0;
    for (; i < paths->count && i < found->count; i++) {
        if (strcmp(paths->items[i], found->items[i]) != 0)
            return paths->count < found->count ? found->items[i] : paths->items[i];
        if (output_difference(arena, expected->copies.items[i], found->items[i], tolerance,
                              &(Map){0}))
            return found->items[i];
    }
    if (i < paths->count)
        return paths->items[i];
    return i < found->count ? found->items[i] : NULL;
}

bool folder_outputs_check(Arena *arena, const FolderSnapshot *before, const FolderOutputs *expected,
                          const Tolerance *tolerance, const char **wrong, Error *error)
{
    StringList found = {0};
    if (!folder_snapshot_written(arena, before, &found, error))
        return false;
    *wrong = first_wrong(arena, expected, &found, tolerance);
    return true;
}
