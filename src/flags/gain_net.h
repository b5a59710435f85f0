/* The advisor's network, which turns a comparison of two builds into the logarithm of a speed-up.
 *
 * One small hidden layer gives each loop's gain, and a linear model gives the gain of the rest of
 * the program. They are combined by their shares of time, as in Amdahl's law. */
#pragma once

#include "base/random.h"
#include "flags/build_features.h"

enum { GAIN_INPUTS = LOOP_INPUT_COUNT + BUILD_INPUT_COUNT, GAIN_WIDTH = 12 };

typedef struct {
    float hidden[GAIN_INPUTS][GAIN_WIDTH], bias[GAIN_WIDTH], output[GAIN_WIDTH];
    float direct[GAIN_INPUTS];
    float rest[BUILD_INPUT_COUNT];
} GainWeights;

enum { GAIN_WEIGHT_COUNT = sizeof(GainWeights) / sizeof(float) };

/* The initial weights predict half of the replay's gain. */
void gain_net_initialize(GainWeights *weights, Random *random);

double gain_net_loop(const GainWeights *weights, const BuildFeatures *comparison,
                     const LoopChange *loop);
double gain_net_forward(const GainWeights *weights, const BuildFeatures *comparison);
/* gradients += `dgain` times the gradient of gain_net_forward, which gave `gain`. */
void gain_net_backward(GainWeights *gradients, const GainWeights *weights,
                       const BuildFeatures *comparison, double gain, double dgain);
