/* Copies of files as they were, and a log on disk from which any process can put them back.
 * docs/formats.md describes the log. One process adds to it at a time. */
#pragma once

#include "base/error.h"
#include "base/map.h"

#include <sys/stat.h>

typedef struct {
    const char *path;   /* absolute, with no link before its last name */
    struct stat status; /* st_mode is 0 if nothing was there */
    uint64_t stamp;     /* of the file while it is as it was saved */
} SavedFile;

typedef struct {
    Arena *arena;
    const char *folder; /* of the log and the copies */
    LIST(SavedFile) files;
    Map by_path;
} UndoLog;

/* From here until undo_end, changes to the files count as ours. A file that someone else has
 * changed since it was saved or put back is saved again first. */
bool undo_begin(UndoLog *log, Error *error);
void undo_end(const UndoLog *log);
/* Whether some process has begun it and not ended it. */
bool undo_is_pending(const UndoLog *log);
/* When it was begun, or a file was last about to change; 0 if it is not pending. */
time_t undo_last_used(const UndoLog *log);
/* Takes in what other processes have added. */
bool undo_load(UndoLog *log, Error *error);

/* Saves `path` as it is now, unless it is saved already. Devices and sockets are left out. */
bool undo_save(UndoLog *log, const char *path, Error *error);
/* Drops all but the first `count` files. */
void undo_forget(UndoLog *log, size_t count);

/* Or NULL. */
const SavedFile *undo_find(const UndoLog *log, const char *path);
const char *undo_copy_path(Arena *arena, const UndoLog *log, const char *path);
/* As file_stamp, but of a link itself. */
uint64_t undo_stamp(const char *path);

/* In tmpfs, a write through mmap need not change a file's stamp. This gives such files a new one.
 */
void undo_date_changes(const UndoLog *log);

typedef bool UndoFilter(const SavedFile *file, const void *context);

/* Puts back the files that have changed and pass `filter`, if there is one. It goes on after a
 * failure. A folder that holds anything unknown stays. */
bool undo_restore(UndoLog *log, UndoFilter *filter, const void *context, Error *error);
