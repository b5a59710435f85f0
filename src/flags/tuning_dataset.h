/* A team's own timings, as `perfcast tune --dataset` collects them and the advisor adapts to them.
 * docs/formats.md describes the file. */
#pragma once

#include "flags/build_features.h"

/* A gain is the logarithm of the speed-up over -O2, or NAN if the set was dropped. */
typedef struct {
    const char *set;
    double gain;
    int runs;
    const BuildFeatures *comparison; /* of an advisor's set in a small program; else NULL */
} TimedSet;

typedef LIST(TimedSet) TimedSets;

/* One tuning of one program. */
typedef struct {
    const char *program, *cpu, *compiler, *clock;
    bool is_large;      /* it has LARGE_BLOCKS or more */
    TimedSets advised;  /* the advisor's sets, under its names for them */
    TimedSets searched; /* every set that was built */
} TuningRecord;

typedef LIST(TuningRecord) TuningDataset;

/* Where a program is there twice, with one CPU and compiler, the later stands. */
bool tuning_dataset_read(Arena *arena, const char *path, TuningDataset *dataset, Error *error);
/* Fails unless the file is missing, or a dataset that can be added to. */
bool tuning_dataset_check(const char *path, Error *error);
bool tuning_dataset_add(const char *path, const TuningRecord *record, Error *error);
/* Whether the file starts like such a dataset. */
bool tuning_dataset_detect(const char *path);
