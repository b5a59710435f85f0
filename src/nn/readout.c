#include "nn/readout.h"

#include "nn/dropout.h"
#include "nn/kernels.h"

#include <string.h>

static void finish_head(float *outputs, ReadoutShape shape)
{
    softmax_forward(outputs, shape.classes);
    for (size_t which = 0; which < shape.classes; which++)
        softmax_forward(outputs + readout_bins_at(shape, which), shape.bins);
    softmax_forward(outputs + readout_flag_at(shape), 2);
}

/* The logits of each head's places and of the attention, from one product, since all are narrow. */
static void score_nodes(Arena *arena, const Readout *out, const float *state, size_t rows,
                        const ReadoutWeights *weights, ReadoutShape shape)
{
    size_t width = shape.width, classes = shape.classes, columns = shape.heads * classes + 1;
    float *joined = ARENA_NEW(arena, float, (width * columns)), *to = joined;
    for (size_t i = 0; i < width; i++) {
        for (size_t head = 0; head < shape.heads; head++)
            for (size_t c = 0; c < classes; c++)
                *to++ = weights->places[(head * width + i) * classes + c];
        *to++ = weights->gate[i];
    }
    float *scores = ARENA_NEW(arena, float, (rows * columns));
    linear_forward(scores, state, joined, rows, width, columns);
    for (size_t row = 0; row < rows; row++) {
        for (size_t head = 0; head < shape.heads; head++)
            for (size_t c = 0; c < classes; c++)
                out->places[(head * rows + row) * classes + c] = *scores++;
        out->attention[row] = *scores++;
    }
}

static float *marks_forward(Arena *arena, const float *state, size_t rows,
                            const ReadoutWeights *weights, ReadoutShape shape)
{
    float *marks = ARENA_NEW(arena, float, (rows * shape.marks));
    linear_forward(marks, state, weights->marks, rows, shape.width, shape.marks);
    for (size_t row = 0; row < rows; row++)
        add_scaled(marks + row * shape.marks, weights->marks_bias, 1, shape.marks);
    return marks;
}

/* dstate[N,H] += and dweights += their shares of dmarks[N,marks]. */
static void marks_backward(float *dstate, const ReadoutWeights *dweights, const float *dmarks,
                           const float *state, size_t rows, const ReadoutWeights *weights,
                           ReadoutShape shape)
{
    for (size_t row = 0; row < rows; row++)
        add_scaled(dweights->marks_bias, dmarks + row * shape.marks, 1, shape.marks);
    linear_backward(dstate, dweights->marks, dmarks, state, weights->marks, rows, shape.width,
                    shape.marks, true);
}

Readout readout_forward(Arena *arena, const float *state, const float *context, size_t rows,
                        const ReadoutWeights *weights, ReadoutShape shape, double dropout,
                        Random *random)
{
    size_t width = shape.width, outputs = shape.heads * readout_head_size(shape);
    size_t places = rows * shape.classes;
    Readout out = {.attention = ARENA_NEW(arena, float, rows),
                   .outputs = ARENA_NEW(arena, float, outputs),
                   .places = ARENA_NEW(arena, float, (shape.heads * places)),
                   .pooled = ARENA_NEW(arena, float, width + shape.context),
                   .hidden = ARENA_NEW(arena, float, width)};

    if (shape.marks > 0)
        out.marks = marks_forward(arena, state, rows, weights, shape);
    score_nodes(arena, &out, state, rows, weights, shape);
    softmax_forward(out.attention, rows);
    linear_forward(out.pooled, out.attention, state, 1, rows, width);
    add_scaled(out.pooled + width, context, 1, shape.context);

    linear_forward(out.hidden, out.pooled, weights->hidden, 1, width + shape.context, width);
    add_scaled(out.hidden, weights->hidden_bias, 1, width);
    for (size_t i = 0; i < width; i++)
        out.hidden[i] = out.hidden[i] < 0 ? 0 : out.hidden[i];
    out.hidden_mask = dropout_forward(arena, out.hidden, width, dropout, random);

    linear_forward(out.outputs, out.hidden, weights->output, 1, width, outputs);
    add_scaled(out.outputs, weights->output_bias, 1, outputs);
    for (size_t head = 0; head < shape.heads; head++) {
        finish_head(out.outputs + head * readout_head_size(shape), shape);
        softmax_forward(out.places + head * places, places);
    }
    return out;
}

void readout_backward(Arena *arena, float *dstate, const ReadoutWeights *dweights,
                      const Readout *dlogits, const Readout *readout, const float *state,
                      size_t rows, const ReadoutWeights *weights, ReadoutShape shape)
{
    size_t width = shape.width, outputs = shape.heads * readout_head_size(shape);
    float *dhidden = ARENA_NEW(arena, float, width), *dscores = ARENA_NEW(arena, float, rows);
    float *dpooled = ARENA_NEW(arena, float, width + shape.context);

    add_scaled(dweights->output_bias, dlogits->outputs, 1, outputs);
    linear_backward(dhidden, dweights->output, dlogits->outputs, readout->hidden, weights->output,
                    1, width, outputs, false);

    dropout_backward(dhidden, readout->hidden_mask, width);
    for (size_t i = 0; i < width; i++)
        dhidden[i] = readout->hidden[i] > 0 ? dhidden[i] : 0;
    add_scaled(dweights->hidden_bias, dhidden, 1, width);
    linear_backward(dpooled, dweights->hidden, dhidden, readout->pooled, weights->hidden, 1,
                    width + shape.context, width, false);

    memset(dstate, 0, rows * width * sizeof *dstate);
    linear_backward(dscores, dstate, dpooled, readout->attention, state, 1, rows, width, false);
    softmax_backward(dscores, readout->attention, rows);
    linear_backward(dstate, dweights->gate, dscores, state, weights->gate, rows, width, 1, true);
    for (size_t head = 0, at = 0; head < shape.heads; head++, at += width * shape.classes)
        linear_backward(dstate, dweights->places + at,
                        dlogits->places + head * rows * shape.classes, state, weights->places + at,
                        rows, width, shape.classes, true);
    if (shape.marks > 0)
        marks_backward(dstate, dweights, dlogits->marks, state, rows, weights, shape);
}
