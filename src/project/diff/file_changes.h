/* How each C file, and each file that one includes, differs between a revision and the working
 * tree. It all lives in an arena. */
#pragma once

#include "base/map.h"
#include "project/diff/revision.h"

/* Both paths are absolute, and in the working tree. They differ for a file that has been renamed.
 */
typedef struct {
    const char *then; /* NULL if it is new */
    const char *now;  /* NULL if it is gone */
    bool differs;
    bool is_included;    /* some file names it in an #include */
    StringList includes; /* the last parts of the paths that it names so */
} FileChange;

typedef struct {
    LIST(FileChange) files;
    Map places; /* by `now` */
} FileChanges;

FileChanges file_changes_find(Arena *arena, const Revision *revision);

/* NULL if git does not know the file at `path`, or ignores it. */
const FileChange *file_changes_at(Arena *arena, const FileChanges *changes, const char *path);

/* For each file, whether it may include `header`, directly or not. Only names are compared. */
bool *file_changes_includers(Arena *arena, const FileChanges *changes, const FileChange *header);
