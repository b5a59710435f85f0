/* Adapting a forecast model to one project's measurements. */
#pragma once

#include "train/forecast/dataset.h"

enum { ADAPT_FOLDS = 4, FEWEST_TO_ADAPT = 12, MOST_TO_ADAPT = 400 };

/* Mean absolute errors, from cross-validation. */
typedef struct {
    size_t functions, compiled;
    double before, after;
    double median;         /* of always predicting the median of the other folds */
    double standard_error; /* of the gain */
    bool helps;            /* the gain is more than its standard error */
} ForecastGain;

/* Leaves out all but the MOST_TO_ADAPT costliest examples at `level`. Call it before they are read.
 */
void fine_tune_choose(Dataset *dataset, Level level);

/* Learns from the examples that have been read, which have labels at `level` alone. `adapted` knows
 * only that level, and is made only if it helps. */
bool fine_tune_forecast(Arena *arena, const Model *base, const Dataset *dataset, Level level,
                        int threads, Model *adapted, ForecastGain *gain, Error *error);
