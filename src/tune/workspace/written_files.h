/* The files that a workload writes or deletes, and whether a run left them as the baseline did. */
#pragma once

#include "timing/output_compare.h"
#include "tune/workspace/undo.h"

typedef struct {
    const char *path;
    const char *expected; /* a copy of the baseline's version; NULL if the baseline deletes it */
    bool is_named;        /* by --output, so it may not vary */
    bool is_compared;
    Map varying; /* the lines that differ between runs of the baseline */
} WrittenFile;

typedef LIST(WrittenFile) WrittenFiles;

/* The current stamp of each file of `log`. */
const uint64_t *written_stamps(Arena *arena, const UndoLog *log);
/* Lists the files of `log` that have changed since `stamps` were taken of its first `count` files,
 * and copies them to paths that start with `prefix`. The list lives in the log's arena. */
bool written_learn(const UndoLog *log, const uint64_t *stamps, size_t count, const char *prefix,
                   const StringList *named, WrittenFiles *files, Error *error);

/* Whether the run has written the file, made it or deleted it. */
bool written_is_changed(const SavedFile *saved);
/* What is wrong with `file` after a run, or NULL. */
const char *written_fault(Arena *arena, const UndoLog *log, const WrittenFile *file,
                          const Tolerance *tolerance);
/* After the baseline itself gave a different `file`, stops comparing the lines that differ, or the
 * whole file. */
void written_relax(const UndoLog *log, WrittenFile *file, const Tolerance *tolerance);
