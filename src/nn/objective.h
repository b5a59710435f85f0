/* The loss of a readout: the L1 distance for its classes, the Huber loss for marks that are no
 * logits, and cross-entropy for its other outputs. */
#pragma once

#include "nn/readout.h"

#include <stdbool.h>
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

/* What one mark of one node should be; for a logit, its probability. */
typedef struct {
    float value, weight; /* the weight is 0 if the value is unknown */
} MarkTarget;

/* The weight of each term of the loss. That of the classes is 1. */
typedef struct {
    double bins, flag, places;
} LossWeights;

typedef struct {
    const Target *targets; /* [heads] */
    LossWeights loss_weights;
    float scale;             /* of the gradient */
    const MarkTarget *marks; /* [N,marks]; or NULL */
} Objective;

/* The loss of one mark, and in `*slope` its derivative. */
float objective_mark_loss(float mark, float target, bool is_logit, float *slope);
/* Returns the loss. The outputs, places and marks of `*dlogits`, in `arena`, = its scaled gradient.
 */
float objective_loss(Arena *arena, Readout *dlogits, const Readout *readout, ReadoutShape shape,
                     size_t rows, Groups groups, const Objective *objective);
