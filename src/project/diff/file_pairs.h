/* Compiles files in two versions, and gives each function in them one verdict. */
#pragma once

#include "code/compiled_unit.h"
#include "project/build_review.h"
#include "project/diff/counterparts.h"
#include "project/diff/diff.h"
#include "project/diff/file_changes.h"

enum { OLD, NEW };

/* One file in both versions, or in the one that has it. */
typedef struct {
    /* Set by the caller: */
    CompileRequest sides[2]; /* with no path for a version that lacks the file */
    const char *names[2];    /* what results call it */
    bool may_fail[2];        /* a side that does not compile is skipped */
    bool must_not_break;     /* the new side may fail only if the old one does too */
    bool is_asked;           /* otherwise it is only searched for functions that have moved */
    bool is_covered;         /* by its includer, so it is not listed if it is skipped */
    /* For a pair that is made up to give inlined functions code of their own. It has only these,
     * and nothing is said if it does not compile. */
    bool is_synthetic;
    StringList only;
    /* Set by file_pairs_compare: */
    bool is_compiled;
    UnmatchedFunctions unmatched[2];
    /* Its own: */
    Arena arena, code;
    CompiledUnit units[2];
    Diff diff;
    StringList used, swaps;
    bool new_compiles, has_failed;
    Error error;
} FilePair;

/* Zeroed is empty, once it and its review have a request and its compiler. Once compared, it needs
 * file_pairs_finish. */
typedef struct {
    const CompareRequest *request;
    const Revision *revision; /* these two are NULL unless the old side is a revision */
    const FileChanges *changes;
    BuildReview review;
    LIST(FilePair *) pairs;
    size_t done;
} FilePairs;

/* Copies `pair` into `arena`. */
FilePair *file_pairs_add(Arena *arena, FilePairs *pairs, const FilePair *pair);
/* Those that have been added since the last call. */
void file_pairs_compare(FilePairs *pairs);
/* Follows the functions that have moved or been renamed, and adds all verdicts to `diff`. Fails if
 * a side did not compile and may not fail. */
bool file_pairs_finish(Arena *arena, FilePairs *pairs, Diff *diff, Error *error);

/* The absolute `path`, from the current folder if they have one in common. */
const char *path_from_here(Arena *arena, const char *path);
