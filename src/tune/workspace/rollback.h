/* Undoing a tuning that did not finish, without losing what the user has done to its files. */
#pragma once

#include "tune/workspace/undo.h"

typedef struct {
    const char *aside; /* a folder for the versions that lose their place; made if there are any */
    time_t cut_off;    /* when the tuning was last seen alive, if that may be long ago; or 0 */
} Rollback;

/* Which of the files that are replaced or deleted to copy aside first. */
typedef enum {
    KEEP_NONE,
    KEEP_EDITED_TEXT, /* text files that were there before, and have other contents */
    KEEP_ALL,
} RollbackKeeps;

/* Puts back the files of `log`, if it is pending, and deletes it. A file that was written well
 * after the cut-off is the user's work: it stays, and its saved copy goes aside. */
bool rollback_log(const Rollback *rollback, UndoLog *log, RollbackKeeps keeps, Error *error);
