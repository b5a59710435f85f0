#include "tune/workspace/written_files.h"

#include "base/files/file.h"

const uint64_t *written_stamps(Arena *arena, const UndoLog *log)
{
    uint64_t *stamps = ARENA_NEW(arena, uint64_t, log->files.count);
    for (size_t i = 0; i < log->files.count; i++)
        stamps[i] = undo_stamp(log->files.items[i].path);
    return stamps;
}

static bool is_plain_file(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool written_is_changed(const SavedFile *saved)
{
    return undo_stamp(saved->path) != saved->stamp &&
           (S_ISREG(saved->status.st_mode) || is_plain_file(saved->path));
}

bool written_learn(const UndoLog *log, const uint64_t *stamps, size_t count, const char *prefix,
                   const StringList *named, WrittenFiles *files, Error *error)
{
    for (size_t i = 0; i < log->files.count; i++) {
        const SavedFile *saved = &log->files.items[i];
        if (!written_is_changed(saved) || (i < count && undo_stamp(saved->path) == stamps[i]))
            continue;
        WrittenFile file = {saved->path, .is_compared = true};
        for (size_t j = 0; j < named->count; j++)
            file.is_named = file.is_named || file_is_same(named->items[j], file.path);
        if (is_plain_file(file.path)) {
            file.expected = arena_format(log->arena, "%s-%zu", prefix, i);
            if (!file_copy(file.path, file.expected, error))
                return false;
        }
        LIST_PUSH(log->arena, files, file);
    }
    return true;
}

const char *written_fault(Arena *arena, const UndoLog *log, const WrittenFile *file,
                          const Tolerance *tolerance)
{
    if (!file->is_compared)
        return NULL;
    if (!file->expected)
        return is_plain_file(file->path) ? "it is not deleted" : NULL;
    if (!is_plain_file(file->path) || !written_is_changed(undo_find(log, file->path)))
        return "it is not written";
    return output_difference(arena, file->expected, file->path, tolerance, &file->varying);
}

void written_relax(const UndoLog *log, WrittenFile *file, const Tolerance *tolerance)
{
    file->is_compared =
        file->expected && is_plain_file(file->path) &&
        written_is_changed(undo_find(log, file->path)) &&
        output_find_varying(log->arena, file->expected, file->path, tolerance, &file->varying);
}
