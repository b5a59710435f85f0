/* Scoring what a forecast puts first: a function's lines, and a program's functions. */
#pragma once

#include "records/scores.h"
#include "train/forecast/raw_predictions.h"

/* Adds one function, if its labels have enough lines to choose between. */
void ranking_metrics_lines(Arena *scratch, LineScores *scores, const RawPrediction *raw,
                           const Prediction *prediction, Level level);
/* Adds one program, from the predictions for its functions, including the idle ones. */
void ranking_metrics_functions(Arena *scratch, RankScores *scores,
                               const RawPrediction *raw_predictions, size_t count, Level level,
                               double source_part);
