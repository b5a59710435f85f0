/* The files that a run writes in a folder of our own, and whether they match the baseline's. */
#pragma once

#include "timing/output_compare.h"

/* The files below a folder, with their modification times. Links are not followed. */
typedef struct {
    const char *folder;
    Map times;
} FolderSnapshot;

bool folder_snapshot_take(Arena *arena, const char *folder, FolderSnapshot *snapshot, Error *error);
/* Appends the paths of the files that were created or changed since `before`. */
bool folder_snapshot_written(Arena *arena, const FolderSnapshot *before, StringList *paths,
                             Error *error);
/* Deletes the files that were created since `before`. */
bool folder_snapshot_clean(Arena *scratch, const FolderSnapshot *before, Error *error);

/* The files that the baseline created or changed, with a copy of each. */
typedef struct {
    StringList paths, copies;
} FolderOutputs;

/* Takes what has been written since `before` as correct. The copies' paths start with `prefix`. */
bool folder_outputs_save(Arena *arena, const FolderSnapshot *before, const char *prefix,
                         FolderOutputs *expected, Error *error);
/* Compares what has been written since `before`. Sets `*wrong` to the path of the first file that
 * differs, is missing or is unexpected, or else to NULL. */
bool folder_outputs_check(Arena *arena, const FolderSnapshot *before, const FolderOutputs *expected,
                          const Tolerance *tolerance, const char **wrong, Error *error);
