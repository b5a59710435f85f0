/* Taking turns with other threads, processes and machines. A lock ends with its holder, so a killed
 * job leaves none behind. */
#pragma once

#include "base/error.h"

/* Waits for the lock of the file `path`, which it creates. Returns it, or -1. */
int lock_take(const char *path, Error *error);
/* The same for a folder, which it creates, by way of the file ".lock" in it. */
int lock_folder(const char *folder, Error *error);
/* Does nothing with -1. */
void lock_release(int lock);
