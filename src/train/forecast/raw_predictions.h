/* What a model's networks say of examples, before it is blended and calibrated. */
#pragma once

#include "train/forecast/dataset.h"

typedef struct {
    const Example *example;
    Prediction predictions[BASIS_COUNT]
                          [LEVEL_COUNT]; /* a compiled one has no lines if there is none */
    /* For each line of the source's beliefs: its part of the attention, and of the nodes. */
    float *attention, *nodes;
} RawPrediction;

typedef LIST(RawPrediction) RawPredictions;

/* Appends one for each example, in their order. */
void raw_predictions_compute(Arena *arena, const Model *model, Precision precision,
                             const Examples *examples, int threads, RawPredictions *answers);

static inline Basis raw_prediction_basis(const RawPrediction *answer, Level level)
{
    return answer->predictions[BASIS_COMPILED][level].line_count > 0 ? BASIS_COMPILED
                                                                     : BASIS_SOURCE;
}

/* The belief that a forecast on `basis` rests on, which the answer must have. */
Prediction raw_prediction_blend(Arena *arena, const RawPrediction *answer, Basis basis, Level level,
                                double source_part);
