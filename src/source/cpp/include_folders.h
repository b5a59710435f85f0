/* Where headers lie, and which of them are the project's own. */
#pragma once

#include "source/cpp/file_facts.h"

/* Those that are searched after the user's. */
extern const StringList standard_folders;

/* Whether `path` leads to a file of the project: not the system's or the compiler's, and not below
 * one of `system_folders`. A folder that holds the file `includer` too is the project's. */
bool header_is_own(const char *path, const char *includer, const StringList *system_folders);
/* The same, for asking about many. */
bool header_is_own_by(FileFacts *facts, const char *path, const char *includer,
                      const StringList *system_folders);
