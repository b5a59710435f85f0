/* From two versions of a user's files to a verdict on each function. Results live in `arena`. */
#pragma once

#include "diff/static_diff.h"
#include "project/build.h"
#include "project/saved_run/carried_run.h"
#include "toolchain/compiler.h"

typedef struct {
    Build build;
    const Compiler *compiler;
    Assumptions assumptions;
    const char *function; /* only functions of this name; NULL for all */
    int threads;
    bool verbose;
    const CarriedRun *run; /* to carry onto the other version, or NULL */
} CompareRequest;

/* Both are compiled with the arguments of `new`. Fails unless both compile. */
bool project_compare_files(Arena *arena, const CompareRequest *request, const char *old,
                           const char *new, Diff *diff, Error *error);

/* Compares the working tree with a git revision: the C files that `paths` stand for, or with none
 * those of the database, or else those below the current folder. A header stands for the files that
 * include it. A file that did not compile then is skipped. Fails if a changed one does not compile
 * now, if the changes have broken another, or if none compiles. */
bool project_compare_revision(Arena *arena, const CompareRequest *request, const char *revision,
                              const StringList *paths, Diff *diff, Error *error);
