/* Fits a build's commands to the compiler at hand, and tells once how they differ from the build.
 */
#pragma once

#include "project/build.h"
#include "records/warning.h"
#include "toolchain/flag_filter.h"

/* Zeroed but for its compiler, it is ready. One thread uses it at a time. */
typedef struct {
    const Compiler *compiler; /* NULL if nothing is compiled */
    FlagFilter filter;
    size_t files, foreign_files;
    const char *foreign_file; /* the first, */
    ForeignTarget foreign;    /* and its CPU */
    const char *other_system; /* the triple of a target that has no ELF files; or NULL */
    CommandCompiler replaced; /* a compiler that ours stands in for */
    StringList dropped, refused;
} BuildReview;

/* Takes note of the command for `file`, and takes out of it what the compiler refuses. */
void build_review(Arena *arena, BuildReview *review, const char *file, BuildCommand *command);

/* Adds at most a few warnings, and none for a build that is compiled as it stands. */
void build_review_warn(Arena *arena, const BuildReview *review, Warnings *warnings);
