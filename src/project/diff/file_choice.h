/* Which files are compared with a revision. */
#pragma once

#include "project/diff/file_pairs.h"

/* What is to be done with one of the changes' files. */
typedef struct {
    const char *path; /* as the user or the build has it, or NULL */
    bool is_named, is_asked;
    bool is_built;  /* the build compiles it, for all that is known */
    FilePair *pair; /* or NULL */
} FilePlan;

typedef struct {
    Arena *arena;
    const CompareRequest *request;
    Revision revision;
    FileChanges changes;
    FilePlan *plans;
    FilePairs pairs;
    Diff *diff;
    Error *error;
} ComparedFiles;

const char *change_latest_path(const FileChange *file);
bool change_is_unit(const FileChange *file);
bool path_lies_below(const char *path, const char *folder);
FilePlan *comparison_plan(const ComparedFiles *comparison, const FileChange *file);
void comparison_skip(ComparedFiles *comparison, const char *path, const char *reason);

/* Fills in the plans from the user's `paths` and the build. */
bool comparison_choose_files(ComparedFiles *comparison, const StringList *paths);
/* A header stands for the files that include it. Returns whether any header differs. */
bool comparison_follow_headers(ComparedFiles *comparison);
