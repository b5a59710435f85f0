#include "nn/objective.h"

#include "nn/kernels.h"

#include <math.h>

static const float least_probability = 1e-20F;

static float l1_loss(float *dlogits, const float *out, const float *target, size_t count,
                     float scale)
{
    float loss = 0;
    for (size_t i = 0; i < count; i++) {
        loss += fabsf(out[i] - target[i]);
        dlogits[i] = copysignf(scale, out[i] - target[i]);
    }
    softmax_backward(dlogits, out, count);
    return loss;
}

static float cross_entropy(float *dlogits, const float *out, const float *target, size_t count,
                           float scale)
{
    float loss = 0;
    for (size_t i = 0; i < count; i++) {
        loss -= target[i] * logf(out[i] + least_probability);
        dlogits[i] = scale * (out[i] - target[i]);
    }
    return loss;
}

/* The cross-entropy of each group's sum. */
static float places_loss(Arena *arena, float *dlogits, const float *out, const float *target,
                         size_t rows, size_t classes, Groups groups, float scale)
{
    float *sums = ARENA_NEW(arena, float, (groups.count * classes)), loss = 0;
    for (size_t node = 0; node < rows; node++)
        add_scaled(sums + groups.of_node[node] * classes, out + node * classes, 1, classes);
    for (size_t i = 0; i < groups.count * classes; i++)
        loss -= target[i] * logf(sums[i] += least_probability);
    for (size_t i = 0; i < rows * classes; i++) {
        size_t sum = groups.of_node[i / classes] * classes + i % classes;
        dlogits[i] = scale * (out[i] - target[sum] * (out[i] / sums[sum]));
    }
    return loss;
}

static float outputs_loss(float *dlogits, const float *out, const Target *target,
                          ReadoutShape shape, const Objective *objective)
{
    float bins = (float)objective->loss_weights.bins, flag = (float)objective->loss_weights.flag;
    float scale = objective->scale, loss = 0;
    if (target->classes)
        loss += l1_loss(dlogits, out, target->classes, shape.classes, scale);
    for (size_t i = 0; target->bins && i < shape.classes; i++) {
        size_t at = readout_bins_at(shape, i);
        loss += bins * cross_entropy(dlogits + at, out + at, target->bins + i * shape.bins,
                                     shape.bins, bins * scale);
    }
    size_t at = readout_flag_at(shape);
    if (target->flag)
        loss += flag * cross_entropy(dlogits + at, out + at, target->flag, 2, flag * scale);
    return loss;
}

float objective_mark_loss(float mark, float target, bool is_logit, float *slope)
{
    if (is_logit) {
        *slope = 1 / (1 + expf(-mark)) - target;
        return fmaxf(mark, 0) - mark * target + log1pf(expf(-fabsf(mark)));
    }
    *slope = fmaxf(-1, fminf(mark - target, 1));
    return *slope * (mark - target - *slope / 2);
}

static float marks_loss(float *dmarks, const float *marks, size_t rows, ReadoutShape shape,
                        const Objective *objective)
{
    float loss = 0, slope;
    for (size_t i = 0; objective->marks && i < rows * shape.marks; i++) {
        MarkTarget target = objective->marks[i];
        if (target.weight == 0)
            continue;
        loss += target.weight * objective_mark_loss(marks[i], target.value,
                                                    i % shape.marks < shape.logistic_marks, &slope);
        dmarks[i] = objective->scale * target.weight * slope;
    }
    return loss;
}

float objective_loss(Arena *arena, Readout *dlogits, const Readout *readout, ReadoutShape shape,
                     size_t rows, Groups groups, const Objective *objective)
{
    size_t outputs = readout_head_size(shape), places = rows * shape.classes;
    *dlogits = (Readout){.outputs = ARENA_NEW(arena, float, (shape.heads * outputs)),
                         .places = ARENA_NEW(arena, float, (shape.heads * places)),
                         .marks = ARENA_NEW(arena, float, (rows * shape.marks))};
    float loss = marks_loss(dlogits->marks, readout->marks, rows, shape, objective);
    float loss_weights = (float)objective->loss_weights.places;
    for (size_t head = 0; head < shape.heads; head++) {
        const Target *target = &objective->targets[head];
        loss += outputs_loss(dlogits->outputs + head * outputs, readout->outputs + head * outputs,
                             target, shape, objective);
        if (target->places)
            loss +=
                loss_weights * places_loss(arena, dlogits->places + head * places,
                                           readout->places + head * places, target->places, rows,
                                           shape.classes, groups, loss_weights * objective->scale);
    }
    return loss;
}
