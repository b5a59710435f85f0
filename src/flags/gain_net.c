#include "flags/gain_net.h"

#include "nn/kernels.h"

#include <math.h>
#include <string.h>

void gain_net_initialize(GainWeights *weights, Random *random)
{
    *weights = (GainWeights){.direct[LOOP_CYCLE_GAIN] = 0.5F};
    for (int i = 0; i < GAIN_INPUTS; i++)
        for (int j = 0; j < GAIN_WIDTH; j++)
            weights->hidden[i][j] = (float)(1.4 * random_unit(random) - 0.7);
}

static double dot(const float *a, const float *b, int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

typedef struct {
    float inputs[GAIN_INPUTS], hidden[GAIN_WIDTH];
    double gain;
} LoopPass;

static LoopPass loop_forward(const GainWeights *weights, const BuildFeatures *comparison,
                             const LoopChange *loop)
{
    LoopPass pass;
    memcpy(pass.inputs, loop->inputs, sizeof loop->inputs);
    memcpy(pass.inputs + LOOP_INPUT_COUNT, comparison->inputs, sizeof comparison->inputs);
    memcpy(pass.hidden, weights->bias, sizeof pass.hidden);
    for (int i = 0; i < GAIN_INPUTS; i++)
        add_scaled(pass.hidden, weights->hidden[i], pass.inputs[i], GAIN_WIDTH);
    tanh_forward(pass.hidden, GAIN_WIDTH);
    pass.gain = dot(pass.hidden, weights->output, GAIN_WIDTH) +
                dot(pass.inputs, weights->direct, GAIN_INPUTS);
    return pass;
}

static void loop_backward(GainWeights *gradients, const GainWeights *weights, const LoopPass *pass,
                          float dgain)
{
    float dhidden[GAIN_WIDTH];
    for (int j = 0; j < GAIN_WIDTH; j++)
        dhidden[j] = dgain * weights->output[j] * (1 - pass->hidden[j] * pass->hidden[j]);
    add_scaled(gradients->output, pass->hidden, dgain, GAIN_WIDTH);
    add_scaled(gradients->direct, pass->inputs, dgain, GAIN_INPUTS);
    add_scaled(gradients->bias, dhidden, 1, GAIN_WIDTH);
    for (int i = 0; i < GAIN_INPUTS; i++)
        add_scaled(gradients->hidden[i], dhidden, pass->inputs[i], GAIN_WIDTH);
}

double gain_net_loop(const GainWeights *weights, const BuildFeatures *comparison,
                     const LoopChange *loop)
{
    return loop_forward(weights, comparison, loop).gain;
}

/* The time spent outside the loops, where the baseline's total time is 1. */
static double rest_time(const GainWeights *weights, const BuildFeatures *comparison)
{
    return comparison->rest * exp(-dot(comparison->inputs, weights->rest, BUILD_INPUT_COUNT));
}

double gain_net_forward(const GainWeights *weights, const BuildFeatures *comparison)
{
    if (comparison->is_same)
        return 0;
    double time = rest_time(weights, comparison);
    for (size_t i = 0; i < comparison->loops.count; i++) {
        const LoopChange *loop = &comparison->loops.items[i];
        time += loop->share * exp(-gain_net_loop(weights, comparison, loop));
    }
    return -log(time);
}

void gain_net_backward(GainWeights *gradients, const GainWeights *weights,
                       const BuildFeatures *comparison, double gain, double dgain)
{
    if (comparison->is_same)
        return;
    double per_time = dgain * exp(gain);
    add_scaled(gradients->rest, comparison->inputs,
               (float)(per_time * rest_time(weights, comparison)), BUILD_INPUT_COUNT);
    for (size_t i = 0; i < comparison->loops.count; i++) {
        const LoopChange *loop = &comparison->loops.items[i];
        LoopPass pass = loop_forward(weights, comparison, loop);
        loop_backward(gradients, weights, &pass, (float)(per_time * loop->share * exp(-pass.gain)));
    }
}
