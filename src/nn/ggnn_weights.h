/* The parts of a block of weights, for the two ways of running it. Private to src/nn. */
#pragma once

#include "nn/ggnn.h"
#include "nn/gru.h"

typedef struct {
    float *messages; /* [relations,H,H] */
    GruWeights gru;
} LayerWeights;

typedef struct {
    float *embeddings;                   /* [symbols,H] */
    float *from_features, *from_context; /* [features,H], [context,H] */
    LayerWeights layers[GGNN_MAX_LAYERS];
    ReadoutWeights readout;
    size_t count;
} GgnnWeights;

GgnnWeights ggnn_weights(const GgnnShape *shape, const float *block);

/* state[N,H] += the first state of `input`'s nodes, and must start as zeros. */
void ggnn_embed(Arena *arena, float *state, const GgnnShape *shape, const GgnnWeights *weights,
                const GgnnInput *input);
