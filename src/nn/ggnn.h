/* The gated graph network: embeddings, stacked layers that each pass messages and update a GRU for
 * some steps, and a readout. Weights and gradients are flat blocks of one layout. Passes only read
 * the weights, so threads may share them. */
#pragma once

#include "nn/messages.h"
#include "nn/objective.h"

#include <stdbool.h>

enum { GGNN_MAX_LAYERS = 8, GGNN_MAX_STEPS = 32, GGNN_MAX_WIDTH = 2048 };

typedef struct {
    size_t symbols;            /* rows of the embedding table */
    size_t structural_symbols; /* the first rows, which symbol dropout spares */
    size_t relations, layers, steps;
    ReadoutShape readout; /* its width is the network's */
    size_t features;      /* numeric inputs of a node; 0 exactly when the context has none */
} GgnnShape;

/* A graph of at least one node. A node starts as the sum of its symbols' embeddings, and of linear
 * maps of its features and of the context. */
typedef struct {
    size_t node_count;
    const uint32_t *symbol_starts; /* [nodes + 1], into `symbols` */
    const uint32_t *symbols;
    const Relation *relations;
    Groups groups;
    const float *features, *context; /* [nodes,features], [context] */
} GgnnInput;

size_t ggnn_weight_count(const GgnnShape *shape);
/* The table [symbols,H] comes first in a block. */
void ggnn_initialize(const GgnnShape *shape, float *weights, Random *random);
/* The [marks] biases of a block, for a start that is nearer to rare events than even odds. */
float *ggnn_mark_biases(const GgnnShape *shape, float *weights);

/* The outputs for `input`, in `arena`. Memory does not grow with layers or steps. */
Readout ggnn_predict(Arena *arena, const GgnnShape *shape, const float *weights,
                     const GgnnInput *input);

typedef struct {
    double dropout; /* of each layer's input, and of the readout's hidden layer */
    double
        symbol_dropout; /* of symbols that are not structural, each from the whole graph at once */
    double number_dropout; /* of features and of the context */
} GgnnNoise;

/* Returns the loss, and adds its scaled gradient to `gradients`. Its scratch memory comes from
 * `arena`. */
float ggnn_learn(Arena *arena, const GgnnShape *shape, const float *weights, float *gradients,
                 const GgnnInput *input, const Objective *objective, GgnnNoise noise,
                 Random *random);
