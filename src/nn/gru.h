/* A gated recurrent unit, with the equations of PyTorch's GRUCell, applied to every row. */
#pragma once

#include <stddef.h>

/* Each holds the reset, update and candidate parts, in that order. */
typedef struct {
    float *input, *hidden;           /* [H,3H] */
    float *input_bias, *hidden_bias; /* [3H] */
} GruWeights;

enum { GRU_MEMO = 4 }; /* activations that are saved for the backward pass, per unit */

/* The number of floats of `scratch` that the passes below need. */
size_t gru_scratch_size(size_t width);

/* next[N,H] = GRU(in[N,H], state[N,H]); `next` may be `state`. Unless it is NULL,
 * memo[N,GRU_MEMO*H] receives what the backward pass needs. */
void gru_forward(float *next, float *memo, const float *in, const float *state,
                 const GruWeights *weights, size_t rows, size_t width, float *scratch);
/* Turns dstate[N,H] from the gradient of `next` into that of `state`. din[N,H] =, dweights +=. */
void gru_backward(float *dstate, float *din, const GruWeights *dweights, const float *memo,
                  const float *in, const float *state, const GruWeights *weights, size_t rows,
                  size_t width, float *scratch);
