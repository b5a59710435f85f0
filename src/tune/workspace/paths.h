/* Paths of a tuning's files. Those that are returned are absolute, with links resolved. */
#pragma once

#include "tune/request.h"

/* Where `path` is or would be created; or NULL if its folder is missing. A link in its last
 * component is followed only if `follows`, and then even if it dangles. */
const char *path_locate(Arena *arena, const char *path, bool follows);

bool path_is_within_any(const char *path, const StringList *folders);

/* For messages: relative to the current folder, if it is below that. */
const char *path_shown(Arena *arena, const char *path);
/* As in "a, b and 3 more". `names` must not be empty. */
const char *paths_name_some(Arena *arena, const StringList *names);

/* The current folder, and each path that the request names outside it. */
StringList paths_of_request(Arena *arena, const TuneRequest *request);
