/* Labels from a team's own result: an import, or a saved run. */
#pragma once

#include "corpus/folders.h"
#include "records/labels.h"

typedef struct {
    const char *program; /* a plain name */
    const char *source;  /* the absolute path of its folder */
    StringList files;    /* the C files in there, as absolute paths */
    const char *side, *workload;
    Level level;
} ImportedProgram;

typedef struct {
    const char *path;
    size_t labelled;
    size_t too_brief, not_found, ambiguous; /* the functions that got no label */
} ImportCounts;

/* Matches the result's functions with their definitions, by name and by file where it gives one,
 * and appends their labels to `set`. Fails if none gets a label. */
bool import_labels_join(Arena *arena, const ImportedProgram *program, const Result *result,
                        LabelSet *set, ImportCounts *counts, Error *error);
/* Saves them in the program's label file, in place of that workload's earlier labels. */
bool import_labels_add(Arena *arena, const Folders *folders, const ImportedProgram *program,
                       const Result *result, ImportCounts *counts, Error *error);
