/* Merging the data folders of machines that share no disk. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    size_t added, replaced;
    size_t same; /* already in the target */
} MergeCounts;

typedef struct {
    MergeCounts labels;  /* in files */
    MergeCounts timings; /* in programs */
} MergeResult;

/* Copies into the data folder `target` the labels and timings of `sources` that it lacks. With
 * `replaces` it also overwrites those that differ. Everything is checked before anything is
 * written: it fails on a damaged file, on conflicting versions, and on different CPUs or
 * compilers. */
bool merge_data(const StringList *sources, const char *target, bool replaces, MergeResult *merged,
                Error *error);
