/* A team's own timings, which `perfcast tune --dataset` collects and the advisor is fine-tuned on.
 *
 * The file is JSON Lines, with one tuning on each line: `format` (perfcast-tuned), `version` (1),
 * `program`, `cpu`, `compiler`, `clock`, whether the program is `large`, the advisor's sets in
 * `advised`, and every set that was built in `searched`. A set has `flags`, `runs` and its
 * `speedup` over -O2, which is null if it was dropped. In a small program, an advised set also has
 * the `comparison` that the advisor reads: its `inputs` by name, its `loops` with a `share` and
 * `inputs` each, the `rest` of the time, and whether it is the `same` as -O2. A missing input is
 * 0. */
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

/* If a program appears twice with the same CPU and compiler, the later tuning replaces the
 * other. */
bool tuning_dataset_read(Arena *arena, const char *path, TuningDataset *dataset, Error *error);
/* Fails unless the file is missing, or a dataset that can be added to. */
bool tuning_dataset_check(const char *path, Error *error);
bool tuning_dataset_add(const char *path, const TuningRecord *record, Error *error);
/* Whether the file starts like such a dataset. */
bool tuning_dataset_detect(const char *path);
