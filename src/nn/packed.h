/* A trained GGNN, quantized for fast inference: the products of its steps are in 8-bit integers,
 * with a scale for each column of weights and each node. It is read-only, so threads may share it.
 */
#pragma once

#include "nn/ggnn.h"

typedef struct PackedGgnn PackedGgnn;

/* It lives in `arena`, and goes on reading the embeddings and the readout from `weights`. */
const PackedGgnn *packed_make(Arena *arena, const GgnnShape *shape, const float *weights);

/* Graphs laid side by side as one. Networks with the same relations may share it. */
typedef struct GraphBatch GraphBatch;

/* It lives in `arena` and points to `inputs`. There must be at least one. */
const GraphBatch *packed_batch(Arena *arena, const GgnnInput *inputs, size_t count,
                               size_t relations);

/* Nearly ggnn_predict of each graph, in `arena`. A graph's outputs do not depend on the batch, to
 * the bit. */
const Readout *packed_predict(Arena *arena, const PackedGgnn *network, const GraphBatch *batch);
