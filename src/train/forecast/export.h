/* Scored functions as JSON Lines, for other tools. docs/formats.md has the layout. */
#pragma once

#include "train/forecast/raw_predictions.h"

bool export_answers(const char *path, const Model *model, const Answers *answers, Error *error);
