/* What a model says about one function. */
#pragma once

#include "forecast/model.h"

typedef struct {
    const Graph *graph;
    int line;             /* of its name */
    const Sketch *sketch; /* at the level in question, or NULL for a forecast from source */
} Subject;

/* Fills in the origin, basis, shares, error, outlook and lines of `result`, in `arena`. `scratch`
 * is for what is not needed afterwards. */
void forecast_function(Arena *arena, Arena *scratch, const Model *model, const Subject *subject,
                       Level level, Regime regime, FunctionResult *result);

/* How much each of the graph's nodes counted for the first source network. In `arena`. */
const float *forecast_attention(Arena *arena, const Model *model, const Graph *graph);

/* The subject as the input of the networks of `basis`. */
GgnnInput forecast_input(Arena *arena, Arena *scratch, const Model *model, Basis basis,
                         const Subject *subject);
/* What the ensemble believes of `input` at each level. Returns the first network's attention. All
 * in `arena`. */
const float *forecast_beliefs(Arena *arena, const Ensemble *ensemble, const GgnnInput *input,
                              Belief beliefs[LEVEL_COUNT]);
