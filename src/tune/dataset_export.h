/* What a tuning adds to a team's dataset. */
#pragma once

#include "flags/tuning_dataset.h"
#include "tune/tuner.h"

typedef struct {
    TuningRecord record;
    LIST(size_t) candidates; /* one for each of the record's advised sets */
} DatasetExport;

/* Builds and times each of the advisor's sets that the user allows, as far as the budget goes. */
bool dataset_export_gather(Tuner *tuner, DatasetExport *export, Error *error);
/* Adds their times and all the others to the dataset. */
bool dataset_export_save(Tuner *tuner, DatasetExport *export, Error *error);
