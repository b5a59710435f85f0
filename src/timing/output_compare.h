/* What a run leaves in its folder, and whether two runs left the same. */
#pragma once

#include "base/file.h"
#include "base/map.h"

/* The files below a folder, with the time of each one's last change. Links are not followed. */
typedef struct {
    const char *folder;
    Map changed;
} FolderSnapshot;

bool folder_snapshot_take(Arena *arena, const char *folder, FolderSnapshot *inventory,
                          Error *error);

typedef struct {
    const char *path;
    Bytes contents;
} Output;

typedef LIST(Output) OutputList;

/* Appends to `outputs`, unless it is NULL, the files that were made or changed since `before`, and
 * deletes those that were made. */
bool outputs_gather(Arena *arena, const FolderSnapshot *before, OutputList *outputs, Error *error);

/* With a `tolerance`, decimal fractions may differ by that share of the larger one. */
bool contents_agree(Bytes expected, Bytes found, double tolerance);
/* The path of the first file that differs or is on one side only, or NULL. */
const char *outputs_differ(const OutputList *expected, const OutputList *found, double tolerance);
