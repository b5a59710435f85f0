/* Calibrating a model's expected errors, intervals and probabilities on held-out predictions. */
#pragma once

#include "train/forecast/raw_predictions.h"

/* Sets the source networks' weight in a compiled forecast, in steps of 0.1, for the least error. */
void calibrate_blend(Model *model, const RawPredictions *raw_predictions);
/* Sets the calibration of each basis and level that the model knows. One for which the predictions
 * have no label is marked as unknown. */
void calibrate_levels(Model *model, const RawPredictions *raw_predictions);
