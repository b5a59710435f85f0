/* Undoing a tuning that did not finish, without losing what the user has done to its files. */
#pragma once

#include "tune/workspace/undo.h"

typedef struct {
    const char *aside; /* a folder for displaced versions; created if needed */
    time_t cut_off;    /* when the tuning was last seen alive, if that may be long ago; or 0 */
} Rollback;

/* Which files to copy aside before they are replaced or deleted. */
typedef enum {
    KEEP_NONE,
    KEEP_EDITED_TEXT, /* text files that existed before, and whose contents changed */
    KEEP_ALL,
} RollbackKeeps;

/* Restores the files of `log`, if it is pending, and deletes it. A file that was written well after
 * the cut-off is the user's work: it stays, and its saved copy is put aside. */
bool rollback_log(const Rollback *rollback, UndoLog *log, RollbackKeeps keeps, Error *error);
