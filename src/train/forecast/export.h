/* Scored functions as JSON Lines, for other tools. docs/formats.md has the layout. */
#pragma once

#include "train/forecast/raw_predictions.h"

bool export_predictions(const char *path, const Model *model, const RawPredictions *raw_predictions,
                        Error *error);
