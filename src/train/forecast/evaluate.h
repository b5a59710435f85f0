/* Scoring a model on one side of a split. Our own programs are never scored. */
#pragma once

#include "records/scores.h"
#include "train/forecast/raw_predictions.h"
#include "train/forecast/split.h"

/* Predictions for the examples of the real programs in C on `side`, which must have been read; or
 * of those in C++. */
RawPredictions evaluate_predictions(Arena *arena, const Model *model, Precision precision,
                                    const Dataset *dataset, Side side, bool in_cxx, int threads);
Scores evaluate_scores(Arena *arena, const Model *model, const Dataset *dataset, Split split,
                       Side side, const RawPredictions *raw_predictions);

typedef struct {
    Folders folders;
    Side side;
    bool source_only;
    bool files_alone; /* as `predict` is without -p */
    bool is_linked;   /* as `predict PROGRAM` is, with no source */
    bool in_cxx;      /* the programs in C++, in place of those in C; they are always linked */
    bool scores_facts;
    bool is_packed;     /* as `predict` is, in place of full precision */
    const char *export; /* a file for every function's label, forecast and inputs; or NULL */
    int threads;
} EvaluateRequest;

/* Loads the data and scores a side of the split that the model was trained under. Fails rather than
 * score as unseen a program that the model's record says it has seen. */
bool evaluate_model(Arena *arena, const Model *model, const EvaluateRequest *request,
                    Scores *scores, Error *error);
