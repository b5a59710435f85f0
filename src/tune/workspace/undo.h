/* Copies of files as they were, and a log on disk from which any process can restore them. One
 * process appends to it at a time.
 *
 * The log is the file `log` in the folder. A NUL ends each record, and the first record is
 * `perfcast-undo 1`. Each of the others has, with spaces between them: the stamp, the mode (0 if
 * nothing was there), the owner, group, inode and size, the modification time in seconds and
 * nanoseconds, and the path. A file's copy is beside the log, named by the first 32 hex digits of
 * the path's SHA-256. The log's own modification time is when the tuning last used it. */
#pragma once

#include "base/error.h"
#include "base/map.h"

#include <sys/stat.h>

typedef struct {
    const char *path;   /* absolute; only the last component may be a link */
    struct stat status; /* st_mode is 0 if nothing was there */
    uint64_t stamp;     /* the file's undo_stamp while it is unchanged */
} SavedFile;

typedef struct {
    Arena *arena;
    const char *folder; /* of the log and the copies */
    LIST(SavedFile) files;
    Map by_path;
} UndoLog;

/* From here until undo_end, changes to the files count as ours. A file that someone else has
 * changed since it was saved or restored is saved again first. */
bool undo_begin(UndoLog *log, Error *error);
void undo_end(const UndoLog *log);
/* Whether some process has begun it and not ended it. */
bool undo_is_pending(const UndoLog *log);
/* When it was begun, or a file was last about to change; 0 if it is not pending. */
time_t undo_last_used(const UndoLog *log);
/* Reads the records that other processes have added. */
bool undo_load(UndoLog *log, Error *error);

/* Saves `path` as it is now, unless it is saved already. Devices and sockets are left out. */
bool undo_save(UndoLog *log, const char *path, Error *error);
/* Drops all but the first `count` files. */
void undo_forget(UndoLog *log, size_t count);

/* NULL if `path` is not saved. */
const SavedFile *undo_find(const UndoLog *log, const char *path);
const char *undo_copy_path(Arena *arena, const UndoLog *log, const char *path);
/* Like file_stamp, but does not follow a link. */
uint64_t undo_stamp(const char *path);

/* In tmpfs, a write through mmap need not change a file's stamp. This touches such files. */
void undo_date_changes(const UndoLog *log);

typedef bool UndoFilter(const SavedFile *file, const void *context);

/* Restores the files that have changed and pass `filter`, if there is one. It goes on after a
 * failure. A folder that holds anything unknown stays. */
bool undo_restore(UndoLog *log, UndoFilter *filter, const void *context, Error *error);
