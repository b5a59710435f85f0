/* The arithmetic that layers are made of. Matrices are dense and row-major. Each call runs on the
 * caller's thread, and threads may call side by side. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Marks a function whose loops the compiler should vectorize for the CPU that it finds itself on.
 */
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

/* out[R,O] = in[R,I] * weights[I,O]. */
void linear_forward(float *out, const float *in, const float *weights, size_t rows, size_t inputs,
                    size_t outputs);
/* dweights[I,O] += in' * dout, and din[R,I] = dout * weights', or += with `accumulate`.
 * `din` may be NULL. */
void linear_backward(float *din, float *dweights, const float *dout, const float *in,
                     const float *weights, size_t rows, size_t inputs, size_t outputs,
                     bool accumulate);

/* In place, within 1e-6 of the exact functions. */
void sigmoid_forward(float *values, size_t count);
void tanh_forward(float *values, size_t count);

/* In place. */
void softmax_forward(float *values, size_t count);
/* Turns `gradient`, with respect to the softmax `out`, into that with respect to its input. */
void softmax_backward(float *gradient, const float *out, size_t count);

/* to += scale * from. */
static inline void add_scaled(float *restrict to, const float *restrict from, float scale,
                              size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] += scale * from[i];
}
