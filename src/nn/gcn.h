/* The flags paper's graph convolution network, which sorts whole graphs into classes.
 *
 * A layer multiplies each node's state by a matrix, gathers that over the node and those with an
 * edge to it, and applies a linear layer and tanh. The last states are pooled, and one more linear
 * layer gives the classes. Threads may share weights and graphs. */
#pragma once

#include "base/arena.h"
#include "base/random.h"

#include <stdbool.h>
#include <stdint.h>

enum { GCN_MOST_WIDTH = 8, GCN_MOST_LAYERS = 32 }; /* there are no more classes than that width */

typedef enum { GATHER_SUM, GATHER_MEAN, GATHER_MAX, GATHER_COUNT } Gather;

#define GATHER_NAMES "sum|mean|max"
const char *gather_name(Gather gather);
bool gather_parse(const char *name, Gather *gather);

typedef struct {
    int inputs, layers, width, classes;
    Gather neighbours, pooling;
} GcnShape;

typedef struct {
    size_t nodes;            /* at least one */
    const float *features;   /* [nodes, inputs] */
    const uint32_t *starts;  /* [nodes + 1], into `senders` */
    const uint32_t *senders; /* of each node's incoming edges */
    float sum_scale;         /* multiplies a pooled sum */
} GcnGraph;

size_t gcn_weight_count(const GcnShape *shape);
/* Xavier's uniform rule. */
void gcn_initialize(float *weights, const GcnShape *shape, Random *random);

/* Writes the probability of each class. */
void gcn_classify(Arena *scratch, const GcnShape *shape, const float *weights,
                  const GcnGraph *graph, float *probabilities);
/* Returns the cross-entropy for `label`, and adds `scale` times its gradient. */
float gcn_learn(Arena *scratch, const GcnShape *shape, const float *weights, float *gradients,
                const GcnGraph *graph, int label, float scale);
