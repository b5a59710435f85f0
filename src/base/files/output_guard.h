/* Keeps a command from replacing a file that it reads, however it comes to that file: as a header,
 * a response file, a project's model, or through a link. It holds for the whole process. */
#pragma once

#include "base/error.h"

#include <sys/stat.h>

/* Declares that `option` names `path` as an output. Call it before any thread starts. The strings
 * must last. */
void output_guard_add(const char *option, const char *path);
/* For file_read: fails if this file is such an output. */
bool output_guard_allows_reading(const struct stat *file, Error *error);
/* For file_write: fails if `path` is an output that something has tried to read. */
bool output_guard_allows_writing(const char *path, Error *error);
