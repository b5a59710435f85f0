/* What a model says about one function. */
#pragma once

#include "forecast/model.h"

typedef struct {
    const Graph *graph; /* NULL if there is no source; the model must then know the line graph */
    int line;           /* of its name */
    const LineGraph
        *line_graph; /* at the level being forecast, or NULL for a forecast from source */
} FunctionGraphs;

/* Fills in the origin, basis, shares, error, confidence and lines of `result`, in `arena`.
 * `scratch` is for what is not needed afterwards. */
void forecast_function(Arena *arena, Arena *scratch, const Model *model,
                       const FunctionGraphs *graphs, Level level, WorkloadClass workload_class,
                       FunctionResult *result);
/* The same for `count` functions at once, which is quicker for small ones and changes no bit. */
void forecast_functions(Arena *arena, Arena *scratch, const Model *model,
                        const FunctionGraphs *graphs, size_t count, Level level,
                        WorkloadClass workload_class, FunctionResult *results);

/* The attention weight of each of the graph's nodes in the first source network. In `arena`. */
const float *forecast_attention(Arena *arena, const Model *model, const Graph *graph);

/* The function as the input of the networks of `basis`. */
GgnnInput forecast_input(Arena *arena, Arena *scratch, const Model *model, Basis basis,
                         const FunctionGraphs *graphs);

/* Forecasts use the 8-bit networks, which only a model from model_open has. Training uses floats.
 */
typedef enum { PRECISION_FULL, PRECISION_PACKED } Precision;

/* The mean prediction of an ensemble's networks for one input. */
typedef struct {
    Prediction at[LEVEL_COUNT];
    const float *attention; /* the first network's */
} EnsembleOutput;

/* One for each input, in `arena`. */
const EnsembleOutput *forecast_ensemble(Arena *arena, const Ensemble *ensemble, Precision precision,
                                        const GgnnInput *inputs, size_t count);
