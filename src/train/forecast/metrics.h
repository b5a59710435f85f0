/* Comparing forecasts with labels. */
#pragma once

#include "records/scores.h"
#include "train/forecast/raw_predictions.h"

/* The baselines' constant predictions. The medians need not add up to 1: as they are, no constant
 * has a smaller absolute error on the training side. */
typedef struct {
    Shares mean, median;
} Baselines;

/* From every function of a real program on the training side, including those that a model left
 * out. */
Baselines metrics_baselines(const Dataset *dataset, Level level);

/* Scores the predictions, which must come program by program, as `predict` would give them. */
LevelScores metrics_level(Arena *arena, const Model *model, const RawPredictions *raw_predictions,
                          Level level, const Baselines *baselines);
