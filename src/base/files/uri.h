/* Between file: URIs and paths. Results live in `arena`. */
#pragma once

#include "base/arena.h"

/* NULL unless `uri` names a file of this machine by its absolute path. */
const char *uri_to_path(Arena *arena, const char *uri);
/* A relative `path` gives a relative reference. */
const char *uri_from_path(Arena *arena, const char *path);
