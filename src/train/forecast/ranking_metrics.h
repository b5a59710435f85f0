/* Scoring what a forecast puts first: a function's lines, and a program's functions. */
#pragma once

#include "records/scores.h"
#include "train/forecast/raw_predictions.h"

/* Takes in one function, if its labels have enough lines to choose between. */
void ranking_metrics_lines(Arena *scratch, LineScores *scores, const RawPrediction *answer,
                           const Prediction *prediction, Level level);
/* Takes in the answers of one program, with its idle ones. */
void ranking_metrics_functions(Arena *scratch, RankScores *scores, const RawPrediction *answers,
                               size_t count, Level level, double source_part);
