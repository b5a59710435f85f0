#include "nn/kernels.h"

#include <cblas.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

/* Our products are small, and we give each core a graph of its own. */
static void keep_to_one_thread(void)
{
    openblas_set_num_threads(1);
}

/* c[M,N] = a * b + keep * c, where a is [M,K] and b is [K,N] after any transposing. */
static void multiply(float *c, float keep, const float *a, bool transpose_a, const float *b,
                     bool transpose_b, size_t m, size_t n, size_t k)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, keep_to_one_thread);
    cblas_sgemm(CblasRowMajor, transpose_a ? CblasTrans : CblasNoTrans,
                transpose_b ? CblasTrans : CblasNoTrans, (int)m, (int)n, (int)k, 1, a,
                (int)(transpose_a ? m : k), b, (int)(transpose_b ? k : n), keep, c, (int)n);
}

void linear_forward(float *out, const float *in, const float *weights, size_t rows, size_t inputs,
                    size_t outputs)
{
    multiply(out, 0, in, false, weights, false, rows, outputs, inputs);
}

void linear_backward(float *din, float *dweights, const float *dout, const float *in,
                     const float *weights, size_t rows, size_t inputs, size_t outputs,
                     bool accumulate)
{
    multiply(dweights, 1, in, true, dout, false, inputs, outputs, rows);
    if (din)
        multiply(din, accumulate, dout, false, weights, true, rows, inputs, outputs);
}

/* e^x as 2^k times a Taylor polynomial of what is left. Unlike expf, it vectorizes. */
static inline float exponential(float x)
{
    const float limit = 40, rounder = 0x1.8p23F, ln2 = (float)M_LN2;
    x = x > limit ? limit : x < -limit ? -limit : x;
    float shifted = x * (float)M_LOG2E + rounder; /* k, in the low bits */
    float r = x - (shifted - rounder) * ln2;
    float tail = 1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720)));
    uint32_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    bits = (bits + 127) << 23;
    float power;
    memcpy(&power, &bits, sizeof power);
    return power * (1 + r * (1 + r * (0.5F + r * tail)));
}

VECTORIZED void sigmoid_forward(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = 1 / (1 + exponential(-values[i]));
}

VECTORIZED void tanh_forward(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = 2 / (1 + exponential(-2 * values[i])) - 1;
}

void softmax_forward(float *values, size_t count)
{
    float largest = -INFINITY;
    for (size_t i = 0; i < count; i++)
        largest = fmaxf(largest, values[i]);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i] = expf(values[i] - largest);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(values[i] / total);
}

void softmax_backward(float *gradient, const float *out, size_t count)
{
    float mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += gradient[i] * out[i];
    for (size_t i = 0; i < count; i++)
        gradient[i] = out[i] * (gradient[i] - mean);
}
