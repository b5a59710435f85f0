#include "tune/workspace/rollback.h"

#include "base/files/file.h"
#include "base/progress.h"
#include "tune/workspace/paths.h"

#include <string.h>

enum { LARGEST_TEXT = 16 << 20 };
enum { LAST_WRITE_SECONDS = 60 }; /* that a command may keep writing after it opens a file */

static bool is_from_tuning(const SavedFile *file, const void *context)
{
    const Rollback *rollback = context;
    struct stat now;
    return !rollback->cut_off || lstat(file->path, &now) != 0 || !S_ISREG(now.st_mode) ||
           now.st_mtime <= rollback->cut_off + LAST_WRITE_SECONDS;
}

static bool is_edited_text(const char *copy, const char *path)
{
    Arena scratch = {0};
    Bytes old, new;
    bool is_edited = file_is_regular(copy) &&
                     file_read(&scratch, path, LARGEST_TEXT, &new, &(Error){0}) &&
                     strlen(new.bytes) == new.size &&
                     !(file_read(&scratch, copy, LARGEST_TEXT, &old, &(Error){0}) &&
                       strcmp(old.bytes, new.bytes) == 0);
    arena_free(&scratch);
    return is_edited;
}

static bool set_aside(const Rollback *rollback, const UndoLog *log, const SavedFile *file,
                      RollbackKeeps keeps, Error *error)
{
    Arena *arena = log->arena;
    const char *path = file->path, *copy = undo_copy_path(arena, log, path);
    const char *aside =
        arena_format(arena, "%s/%s%s", rollback->aside, file_name(log->folder), path);
    bool stays = !is_from_tuning(file, rollback);
    bool is_kept =
        stays ? S_ISREG(file->status.st_mode)
              : keeps == KEEP_ALL || (keeps == KEEP_EDITED_TEXT && is_edited_text(copy, path));
    if (!is_kept)
        return true;
    return folder_create(arena_copy(arena, aside, (size_t)(file_name(aside) - aside)), error) &&
           file_copy(stays ? copy : path, aside, error);
}

static void report_newer(const Rollback *rollback, const UndoLog *log)
{
    StringList newer = {0};
    for (size_t i = 0; i < log->files.count; i++) {
        const SavedFile *file = &log->files.items[i];
        if (undo_stamp(file->path) != file->stamp && !is_from_tuning(file, rollback))
            LIST_PUSH(log->arena, &newer, path_shown(log->arena, file->path));
    }
    if (newer.count > 0)
        progress_note("Left as written since then: %s.", paths_name_some(log->arena, &newer));
}

static bool put_back_all(const Rollback *rollback, UndoLog *log, RollbackKeeps keeps, Error *error)
{
    for (size_t i = 0; i < log->files.count; i++) {
        const SavedFile *file = &log->files.items[i];
        if (undo_stamp(file->path) != file->stamp && file_is_regular(file->path) &&
            !set_aside(rollback, log, file, keeps, error))
            return false;
    }
    report_newer(rollback, log);
    return undo_restore(log, is_from_tuning, rollback, error);
}

bool rollback_log(const Rollback *rollback, UndoLog *log, RollbackKeeps keeps, Error *error)
{
    if (undo_is_pending(log) &&
        !(undo_load(log, error) && put_back_all(rollback, log, keeps, error)))
        return false;
    undo_end(log);
    return folder_remove(log->folder, error);
}
