/* Taking turns with other threads, processes and machines. A lock ends with its holder, so a killed
 * job leaves none behind. */
#pragma once

#include "base/error.h"

typedef enum { LOCK_EXCLUSIVE, LOCK_SHARED } LockKind;
typedef enum { LOCK_HELD, LOCK_BUSY, LOCK_FAILED } LockStatus;

/* Locks an open file or folder until it is closed. Waits at most `seconds`, which may be INFINITY,
 * for other holders. LOCK_FAILED sets errno, and usually means that the file system has no locks.
 */
LockStatus lock_descriptor(int descriptor, LockKind kind, double seconds);

/* Waits for the lock of the file `path`, which it creates. Returns it, or -1. */
int lock_take(const char *path, Error *error);
/* The same for a folder, which it creates, by way of the file ".lock" in it. */
int lock_folder(const char *folder, Error *error);
/* Does nothing with -1. */
void lock_release(int lock);
