/* Where the files of a tuning are. The paths that these give are absolute, with no links. */
#pragma once

#include "tune/request.h"

/* Where `path` is or would be made; or NULL if its folder is missing. A link in its last name is
 * followed only if `follows`, even to a file that is not there. */
const char *path_locate(Arena *arena, const char *path, bool follows);

bool path_is_within(const char *path, const char *folder);
bool path_is_within_any(const char *path, const StringList *folders);

/* For messages: from the current folder, if it is below that. */
const char *path_shown(Arena *arena, const char *path);
/* As in "a, b and 3 more". There must be one. */
const char *paths_name_some(Arena *arena, const StringList *names);

/* The current folder, and each path that the request names outside it. */
StringList paths_of_request(Arena *arena, const TuneRequest *request);
