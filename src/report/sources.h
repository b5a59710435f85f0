/* The text of the files that a result names, for the views that quote it. */
#pragma once

#include "base/files/file.h"
#include "base/map.h"
#include "source/lines.h"

/* Zeroed is empty, once it has an arena. */
typedef struct {
    Arena *arena;
    const Bytes *text; /* in place of any file's; or NULL */
    Map places;
    LIST(SourceLines) files;
} Sources;

/* False unless `path` is a regular file that can be read. */
bool sources_read(const Sources *sources, Arena *arena, const char *path, Bytes *text);
/* It has no lines unless `path` is a regular file of text. The pointer holds until the next call.
 */
const SourceLines *sources_open(Sources *sources, const char *path);
/* Made printable; NULL if there is no such line. */
const char *sources_line(Sources *sources, const char *path, int line);
