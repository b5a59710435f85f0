#include "nn/kernels.h"

#include "nn/isa.h"

#include <math.h>
#include <stdalign.h>
#include <string.h>

/* The depth of a panel, so that it stays in L1. */
enum { MOST_DEPTH = 192 };

/* A matrix, or its transpose. */
typedef struct {
    const float *values;
    size_t stride, step; /* from row to row, and from column to column */
} MatrixView;

typedef uint32_t Quad __attribute__((vector_size(4 * sizeof(float)), aligned(4), may_alias));
#ifdef __clang__
#define SHUFFLE __builtin_shufflevector
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (Quad){__VA_ARGS__})
#endif

/* to[4,PANEL] = the transpose of four rows by four columns of `from`. */
static void turn_square(float *to, const float *from, size_t stride)
{
    Quad a = *(const Quad *)from, b = *(const Quad *)(from + stride);
    Quad c = *(const Quad *)(from + 2 * stride), d = *(const Quad *)(from + 3 * stride);
    Quad low_ab = SHUFFLE(a, b, 0, 4, 1, 5), high_ab = SHUFFLE(a, b, 2, 6, 3, 7);
    Quad low_cd = SHUFFLE(c, d, 0, 4, 1, 5), high_cd = SHUFFLE(c, d, 2, 6, 3, 7);
    *(Quad *)to = SHUFFLE(low_ab, low_cd, 0, 1, 4, 5);
    *(Quad *)(to + PANEL) = SHUFFLE(low_ab, low_cd, 2, 3, 6, 7);
    *(Quad *)(to + 2 * PANEL) = SHUFFLE(high_ab, high_cd, 0, 1, 4, 5);
    *(Quad *)(to + 3 * PANEL) = SHUFFLE(high_ab, high_cd, 2, 3, 6, 7);
}

/* panel[depth,PANEL] = b[depth,columns], and zeros. */
static void pack_panel(float *panel, MatrixView b, size_t depth, size_t columns)
{
    if (columns < PANEL)
        memset(panel, 0, depth * PANEL * sizeof *panel);
    size_t turned = b.stride == 1 && columns % 4 == 0 ? depth - depth % 4 : 0;
    for (size_t i = 0; i < columns; i += 4)
        for (size_t k = 0; k < turned; k += 4)
            turn_square(panel + k * PANEL + i, b.values + i * b.step + k, b.step);
    for (size_t k = turned; k < depth; k++)
        for (size_t i = 0; i < columns; i++)
            panel[k * PANEL + i] = b.values[k * b.stride + i * b.step];
}

/* c[M,N] = a[M,K] * b[K,N], or += with `accumulate`. */
static void multiply(float *c, MatrixView a, MatrixView b, size_t m, size_t n, size_t k,
                     bool accumulate)
{
    const Isa *isa = isa_chosen();
    alignas(64) float panel[MOST_DEPTH * PANEL];
    for (size_t done = 0; done < k; done += MOST_DEPTH)
        for (size_t column = 0; column < n; column += PANEL) {
            MatrixView part = {b.values + done * b.stride + column * b.step, b.stride, b.step};
            size_t depth = k - done < MOST_DEPTH ? k - done : MOST_DEPTH;
            size_t columns = n - column < PANEL ? n - column : PANEL;
            if (columns < PANEL || b.step != 1) {
                pack_panel(panel, part, depth, columns);
                part = (MatrixView){panel, PANEL, 1};
            }
            isa->multiply(&(PanelProduct){c + column, a.values + done * a.step, part.values, m,
                                          columns, depth, n, part.stride, a.stride, a.step,
                                          accumulate || done > 0});
        }
    if (k == 0 && !accumulate)
        memset(c, 0, m * n * sizeof *c);
}

void linear_forward(float *out, const float *in, const float *weights, size_t rows, size_t inputs,
                    size_t outputs)
{
    multiply(out, (MatrixView){in, inputs, 1}, (MatrixView){weights, outputs, 1}, rows, outputs,
             inputs, false);
}

void linear_backward(float *din, float *dweights, const float *dout, const float *in,
                     const float *weights, size_t rows, size_t inputs, size_t outputs,
                     bool accumulate)
{
    MatrixView gradient = {dout, outputs, 1};
    multiply(dweights, (MatrixView){in, 1, inputs}, gradient, inputs, outputs, rows, true);
    if (din)
        multiply(din, gradient, (MatrixView){weights, 1, outputs}, rows, inputs, outputs,
                 accumulate);
}

#define EXPONENT_REACH 40.0F

/* e^x as 2^k times a Taylor polynomial of what is left. Unlike expf, it vectorizes. */
static inline float exponential(float x)
{
    const float limit = EXPONENT_REACH, rounder = 0x1.8p23F, ln2 = (float)M_LN2;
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

/* Sums and maxima run in this many lanes, whatever the CPU, so that their order is fixed. */
enum { STRANDS = 8 };

VECTORIZED void softmax_forward(float *values, size_t count)
{
    size_t whole = count - count % STRANDS;
    float peaks[STRANDS], largest = -INFINITY;
    for (size_t j = 0; j < STRANDS; j++)
        peaks[j] = whole + j < count ? values[whole + j] : -INFINITY;
    for (size_t i = 0; i < whole; i += STRANDS)
        for (size_t j = 0; j < STRANDS; j++)
            peaks[j] = values[i + j] > peaks[j] ? values[i + j] : peaks[j];
    for (size_t j = 0; j < STRANDS; j++)
        largest = peaks[j] > largest ? peaks[j] : largest;

    for (size_t i = 0; i < count; i++)
        values[i] = values[i] - largest < -EXPONENT_REACH ? 0 : exponential(values[i] - largest);

    double sums[STRANDS] = {0}, total = 0;
    for (size_t i = 0; i < whole; i += STRANDS)
        for (size_t j = 0; j < STRANDS; j++)
            sums[j] += values[i + j];
    for (size_t j = 0; j < STRANDS; j++)
        total += sums[j] + (whole + j < count ? values[whole + j] : 0);
    for (size_t i = 0; i < count; i++)
        values[i] /= (float)total;
}

void softmax_backward(float *gradient, const float *out, size_t count)
{
    float mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += gradient[i] * out[i];
    for (size_t i = 0; i < count; i++)
        gradient[i] = out[i] * (gradient[i] - mean);
}
