/* Repeating a build's compiles and links with other flags, without its build system. That is
 * parallel, writes only to a folder of our own, and need not compile every file. */
#pragma once

#include "tune/rebuild/build_plan.h"

/* One thread uses it. */
typedef struct {
    Arena *arena;
    BuildPlan plan;
    const char *folder;
    const char *date; /* a setting of SOURCE_DATE_EPOCH; or NULL */
    int threads;
    /* For each compile: */
    bool *is_hot;    /* for the caller to set; at first all are */
    double *seconds; /* of CPU time, in the first rebuild */
    /* Private: */
    double link_seconds; /* likewise, for all links */
    StringList kept; /* the folders of objects, oldest first. The first rebuild's always stays */
} Rebuilder;

typedef struct {
    const char *compiler; /* for C, in place of the build's; or NULL */
    const char *flags;
    bool is_partial; /* files that are not hot keep the objects of the first rebuild */
    bool is_clang;
    /* Zero, until rebuilder_run sets them: */
    const char *failure;
    double cost; /* its CPU time over that of the same files in the first rebuild; or 0 */
} Rebuild;

Rebuilder rebuilder_create(Arena *arena, BuildPlan plan, const char *folder, const char *date,
                           int threads);

/* Makes all of them side by side. Their failures are in `arena`. */
bool rebuilder_run(Arena *arena, Rebuilder *rebuilder, Rebuild *rebuilds, size_t count,
                   double deadline, Error *error);
/* An artifact of the last run's rebuild `index`. */
const char *rebuilder_output(Arena *arena, const Rebuilder *rebuilder, size_t index,
                             size_t artifact);
/* An object of the first rebuild. */
const char *rebuilder_first_object(Arena *arena, const Rebuilder *rebuilder, size_t compile);

typedef struct {
    size_t count;
    double seconds; /* of CPU time, in the first rebuild */
} RebuiltFiles;

RebuiltFiles rebuilder_files(const Rebuilder *rebuilder, bool only_hot);

/* Whether GCC would give each file's profile the name that it has in the real build. */
bool rebuilder_names_profiles(const Rebuilder *rebuilder);
