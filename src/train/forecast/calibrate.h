/* Fitting what a model says of its own errors to answers that it did not learn from. */
#pragma once

#include "train/forecast/raw_predictions.h"

/* Sets the source networks' part in a compiled forecast to the tenth that errs least. */
void calibrate_blend(Model *model, const RawPredictions *answers);
/* Sets the calibration of each basis and level that the model knows. It stops knowing one that the
 * answers have no label for. */
void calibrate_levels(Model *model, const RawPredictions *answers);
