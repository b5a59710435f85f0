/* Timing the corpus's programs under sets of flags. */
#pragma once

#include "corpus/collect.h"
#include "flags/space.h"
#include "records/timings.h"

typedef struct {
    Space space;
    int runs;            /* the least for each executable; 2 or more */
    double patience;     /* how long a run may wait for the machine to be quiet, in seconds */
    const char *kernels; /* patterns of the kernels to sweep, with spaces between; NULL for all */
} SweepSettings;

typedef struct {
    const Recipe *recipe;
    bool failed;
    Error error; /* of the last program that failed */
    int steps;   /* how many had to be run: 0 if all was up to date */
    size_t programs, binaries;
    size_t rejected;      /* binaries that did not build, failed or gave wrong output */
    double control_error; /* the A/A control's mean deviation from the baseline, as a fraction */
} SweepResult;

/* Sweeps the programs of each recipe, one at a time, and fills its entry in `results`. Times are
 * saved after each program, and those that are up to date are not taken again. A program that fails
 * is reported on standard error, and the others go on. Returns false only if none could be started,
 * as when the data folder has times from another CPU or compiler. */
bool sweep_run(const RecipeList *recipes, const CollectSettings *collect,
               const SweepSettings *settings, SweepResult *results, Error *error);

typedef LIST(bool) UpToDateList;

/* Appends, for each program of `recipe` that the settings choose, whether its times are up to date.
 * A suite is fetched and unpacked to find its kernels. Shards may be at work meanwhile. */
bool sweep_list_current(Arena *arena, const Recipe *recipe, const CollectSettings *collect,
                        const SweepSettings *settings, UpToDateList *up_to_date, Error *error);
