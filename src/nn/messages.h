/* Message passing: each node sums what its neighbours send, through a matrix for each relation. */
#pragma once

#include "base/arena.h"
#include "nn/isa.h"

/* The directed edges of one kind, grouped by receiver. Only nodes that receive something have a
 * row, since most relations touch few of them. */
typedef struct {
    size_t row_count;
    const uint32_t *receivers; /* [rows] */
    const uint32_t *starts;    /* [rows + 1], into `senders` */
    const uint32_t *senders;
} Relation;

/* The relation lives in `arena`. `scratch` is for what is not needed afterwards. */
Relation relation_build(Arena *arena, Arena *scratch, const Link *links, size_t count,
                        size_t node_count);

/* The number of floats of `scratch` that the passes below need. */
size_t messages_scratch_size(size_t width);

/* out[N,H] += (sum of state[N,H] over each node's senders) * weights[H,H]. */
void messages_forward(float *out, const float *state, const float *weights,
                      const Relation *relation, size_t width, float *scratch);
/* dstate[N,H] += and dweights[H,H] += their shares of dout[N,H]. */
void messages_backward(float *dstate, float *dweights, const float *dout, const float *state,
                       const float *weights, const Relation *relation, size_t width,
                       float *scratch);
