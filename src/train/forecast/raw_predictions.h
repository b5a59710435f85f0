/* The networks' predictions for examples, before they are blended and calibrated. */
#pragma once

#include "train/forecast/dataset.h"

typedef struct {
    const Example *example;
    Prediction predictions[BASIS_COUNT][LEVEL_COUNT]; /* a missing one has no lines */
    /* For each line of the source networks' prediction: its part of the attention, and of the
     * nodes. */
    float *attention, *nodes;
} RawPrediction;

typedef LIST(RawPrediction) RawPredictions;

/* Appends one for each example, in their order. */
void raw_predictions_compute(Arena *arena, const Model *model, Precision precision,
                             const Examples *examples, int threads,
                             RawPredictions *raw_predictions);

static inline Basis raw_prediction_basis(const RawPrediction *raw, Level level)
{
    return raw->predictions[BASIS_COMPILED][level].line_count > 0 ? BASIS_COMPILED : BASIS_SOURCE;
}

/* Whether it has both a label and a forecast. */
static inline bool raw_prediction_is_scored(const RawPrediction *raw, Level level)
{
    return example_has_label(raw->example, level) &&
           (!raw->example->recipe->is_cxx || raw_prediction_basis(raw, level) == BASIS_COMPILED);
}

/* The blended prediction of a forecast on `basis`, which `raw` must have. */
Prediction raw_prediction_blend(Arena *arena, const RawPrediction *raw, Basis basis, Level level,
                                double source_part);
