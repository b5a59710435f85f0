/* The loss of a readout: the L1 distance for its classes, and cross-entropy for its other outputs.
 */
#pragma once

#include "nn/readout.h"

#include <stdint.h>

/* For one head. Each part is NULL if it is unknown. */
typedef struct {
    const float *classes; /* [classes] */
    const float *bins;    /* [classes,bins]; each row adds up to 1 */
    const float *flag;    /* [2] */
    const float *places;  /* [groups,classes], adding up to 1 */
} Target;

/* The targets of `places` are given for groups of nodes, such as source lines. */
typedef struct {
    size_t count;
    const uint32_t *of_node; /* [N] */
} Groups;

/* The weight of each term of the loss. That of the classes is 1. */
typedef struct {
    double bins, flag, places;
} LossWeights;

typedef struct {
    const Target *targets; /* [heads] */
    LossWeights loss_weights;
    float scale; /* of the gradient */
} Objective;

/* Returns the loss. The outputs and places of `*dlogits`, in `arena`, = its scaled gradient. */
float objective_loss(Arena *arena, Readout *dlogits, const Readout *readout, ReadoutShape shape,
                     size_t rows, Groups groups, const Objective *objective);
