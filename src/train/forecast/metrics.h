/* Comparing forecasts with labels. */
#pragma once

#include "records/scores.h"
#include "train/forecast/raw_predictions.h"

/* The rivals' constant answers. The medians need not add up to 1: as they are, no constant has a
 * smaller absolute error on the training side. */
typedef struct {
    Shares mean, median;
} Rivals;

/* From every function of a real program that was dealt to training, whatever a model left out. */
Rivals score_rivals(const Dataset *dataset, Level level);

/* Scores the answers, which must come program by program, as `predict` would give them. */
LevelScores score_level(Arena *arena, const Model *model, const Answers *answers, Level level,
                        const Rivals *rivals);
