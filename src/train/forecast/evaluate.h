/* Scoring a model on one side of a split. Our own programs are never scored. */
#pragma once

#include "records/scores.h"
#include "train/forecast/raw_predictions.h"
#include "train/forecast/split.h"

/* Predictions for the real programs' examples on `side`, which must have been read. */
RawPredictions evaluate_predictions(Arena *arena, const Model *model, Precision precision,
                                    const Dataset *dataset, Side side, int threads);
Scores evaluate_scores(Arena *arena, const Model *model, const Dataset *dataset, Split split,
                       Side side, const RawPredictions *raw_predictions);

typedef struct {
    Folders folders;
    Side side;
    bool source_only;
    bool is_packed;     /* as `predict` is, in place of full precision */
    const char *export; /* a file for every function's label, forecast and inputs; or NULL */
    int threads;
} EvaluateRequest;

/* Loads the data and scores a side of the split that the model was trained under. Fails rather than
 * score as unseen a program that the model's record says it has seen. */
bool evaluate_model(Arena *arena, const Model *model, const EvaluateRequest *request,
                    Scores *scores, Error *error);
