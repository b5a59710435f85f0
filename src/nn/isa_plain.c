/* The kernels in plain C: what the others are checked against, and what any CPU can run. */
#include "nn/isa.h"

#include <math.h>

static void multiply(const PanelProduct *p)
{
    for (size_t row = 0; row < p->rows; row++) {
        float sums[PANEL] = {0}, *c = p->c + row * p->c_stride;
        for (size_t k = 0; k < p->depth; k++)
            for (size_t i = 0; i < PANEL; i++)
                sums[i] += p->a[row * p->a_stride + k * p->a_step] * p->b[k * p->b_stride + i];
        for (size_t i = 0; i < p->columns; i++)
            c[i] = p->accumulate ? c[i] + sums[i] : sums[i];
    }
}

static void quantize(ByteRows out, const float *in, size_t rows, size_t width)
{
    for (size_t row = 0; row < rows; row++, in += width) {
        float peak = LEAST_PEAK;
        for (size_t i = 0; i < width; i++)
            peak = fabsf(in[i]) > peak ? fabsf(in[i]) : peak;
        out.scales[row] = peak * (1.0F / LARGEST_BYTE);
        for (size_t i = 0; i < width; i++)
            out.bytes[row * width + i] = (int8_t)lrintf(in[i] * (LARGEST_BYTE / peak));
    }
}

/* out[PANEL] = a row * the matrix's panel from `column` on. */
static void project(float *out, ByteRows rows, size_t row, const ByteMatrix *matrix, size_t column,
                    size_t width)
{
    int32_t sums[PANEL] = {0};
    for (size_t k = 0; k < width; k += BYTE_GROUP) {
        const int8_t *group = matrix->bytes + byte_matrix_at(width, k, column);
        for (size_t i = 0; i < PANEL; i++)
            for (size_t j = 0; j < BYTE_GROUP; j++)
                sums[i] += rows.bytes[row * width + k + j] * group[i * BYTE_GROUP + j];
    }
    for (size_t i = 0; i < PANEL; i++)
        out[i] = (float)sums[i] * (rows.scales[row] * matrix->scales[column + i]);
}

static void send(float *received, ByteRows state, const ByteMatrix *matrix, const Link *links,
                 size_t count, size_t width)
{
    for (const Link *link = links; link < links + count; link++)
        for (size_t column = 0; column < width; column += PANEL) {
            float sent[PANEL];
            project(sent, state, link->from, matrix, column, width);
            for (size_t i = 0; i < PANEL; i++)
                received[link->to * width + column + i] += sent[i];
        }
}

static float quick_tanh(float x)
{
    x = x > TANH_REACH ? TANH_REACH : x < -TANH_REACH ? -TANH_REACH : x;
    float s = x * x;
    return x * (((s + tanh_p[0]) * s + tanh_p[1]) * s + tanh_p[2]) /
           (((tanh_q[0] * s + tanh_q[1]) * s + tanh_q[2]) * s + tanh_q[3]);
}

static float quick_sigmoid(float x)
{
    return 0.5F * quick_tanh(0.5F * x) + 0.5F;
}

static void update_panel(float *state, ByteRows in, ByteRows old, const ByteGru *gru, size_t row,
                         size_t column, size_t width)
{
    float x[GATE_COUNT][PANEL], h[GATE_COUNT][PANEL];
    for (size_t gate = 0; gate < GATE_COUNT; gate++) {
        project(x[gate], in, row, &gru->input[gate], column, width);
        project(h[gate], old, row, &gru->hidden[gate], column, width);
        for (size_t i = 0; i < PANEL; i++) {
            x[gate][i] += gru->input_bias[gate][column + i];
            h[gate][i] += gru->hidden_bias[gate][column + i];
        }
    }
    state += row * width + column;
    for (size_t i = 0; i < PANEL; i++) {
        float r = quick_sigmoid(x[GATE_RESET][i] + h[GATE_RESET][i]);
        float z = quick_sigmoid(x[GATE_UPDATE][i] + h[GATE_UPDATE][i]);
        float n = quick_tanh(x[GATE_CANDIDATE][i] + r * h[GATE_CANDIDATE][i]);
        state[i] = n + z * (state[i] - n);
    }
}

static void update(float *state, ByteRows in, ByteRows old, const ByteGru *gru, size_t rows,
                   size_t width)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < width; column += PANEL)
            update_panel(state, in, old, gru, row, column, width);
}

static bool is_usable(void)
{
    return true;
}

const Isa isa_plain = {"plain", is_usable, multiply, quantize, send, update};
