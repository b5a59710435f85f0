/* The text of the files that a result names, for the views that quote it. */
#pragma once

#include "base/map.h"
#include "source/lines.h"

/* Zeroed is empty, once it has an arena. */
typedef struct {
    Arena *arena;
    Map places;
    LIST(SourceLines) files;
} Sources;

/* It has no lines unless `path` is a regular file of text. The pointer holds until the next call.
 */
const SourceLines *sources_open(Sources *sources, const char *path);
/* NULL if there is no such line. */
const char *sources_line(Sources *sources, const char *path, int line);
