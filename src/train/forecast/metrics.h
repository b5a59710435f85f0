/* Comparing forecasts with labels. */
#pragma once

#include "records/scores.h"
#include "train/forecast/raw_predictions.h"

/* The rivals' constant answers. The medians need not add up to 1: as they are, no constant has a
 * smaller absolute error on the training side. */
typedef struct {
    Shares mean, median;
} Baselines;

/* From every function of a real program that was dealt to training, whatever a model left out. */
Baselines metrics_baselines(const Dataset *dataset, Level level);

/* Scores the answers, which must come program by program, as `predict` would give them. */
LevelScores metrics_level(Arena *arena, const Model *model, const RawPredictions *answers,
                          Level level, const Baselines *baselines);
