/* From node states to distributions: soft attention pools the nodes, and a perceptron with one
 * hidden layer gives each head's outputs. Each head also gives `places`, one distribution over all
 * pairs of a node and a class. `marks` are numbers that it says of each node alone. */
#pragma once

#include "base/arena.h"
#include "base/random.h"

typedef struct {
    size_t width, heads, classes;
    size_t bins;                  /* of each class's histogram */
    size_t context;               /* numbers that describe the whole graph */
    size_t marks, logistic_marks; /* the second are the first few, which are logits */
} ReadoutShape;

/* A head's outputs are softmaxes, one after another: over the classes, over each class's bins, and
 * over yes and no for its `flag`, which is a binary output. */
static inline size_t readout_bins_at(ReadoutShape shape, size_t which)
{
    return shape.classes + which * shape.bins;
}

static inline size_t readout_flag_at(ReadoutShape shape)
{
    return readout_bins_at(shape, shape.classes);
}

static inline size_t readout_head_size(ReadoutShape shape)
{
    return readout_flag_at(shape) + 2;
}

typedef struct {
    float *gate;                 /* [H] */
    float *hidden, *hidden_bias; /* [H+context,H], [H] */
    float *output, *output_bias; /* [H,heads*head_size], [heads*head_size] */
    float *places;               /* [heads,H,classes] */
    float *marks, *marks_bias;   /* [H,marks], [marks] */
} ReadoutWeights;

typedef struct {
    float *attention; /* [N], adding up to 1 */
    float *outputs;   /* [heads,head_size] */
    float *places;    /* [heads,N,classes], adding up to 1 for each head */
    float *marks;     /* [N,marks] */
    /* For the backward pass: */
    float *pooled, *hidden;
    const float *hidden_mask;
} Readout;

Readout readout_forward(Arena *arena, const float *state, const float *context, size_t rows,
                        const ReadoutWeights *weights, ReadoutShape shape, double dropout,
                        Random *random);
/* dstate[N,H] = and dweights += their shares of `dlogits`, whose outputs and places are gradients
 * with respect to what went into the softmaxes, and its marks with respect to themselves. */
void readout_backward(Arena *arena, float *dstate, const ReadoutWeights *dweights,
                      const Readout *dlogits, const Readout *readout, const float *state,
                      size_t rows, const ReadoutWeights *weights, ReadoutShape shape);
