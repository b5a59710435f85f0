/* AdamW with PyTorch's defaults for its betas and epsilon, and the learning-rate schedule. */
#pragma once

#include <stddef.h>

typedef struct {
    float *mean, *square; /* the moments, zeros at first */
    size_t count;
} Moments;

/* Takes step number `step`, from 1. */
void adamw_step(float *weights, const float *gradients, const Moments *moments, size_t step,
                double rate, double decay);

/* Scales `gradients` down to a length of at most `longest`, and returns the length they had. */
double clip_gradients(float *gradients, size_t count, double longest);

/* The fraction of the peak rate at `step`, from 1 to `total`: a linear rise over the first
 * twentieth, then half a cosine. */
double schedule_fraction(size_t step, size_t total);
/* The same for a rate that starts at its peak, and is halved between `stages` of equal length. */
double schedule_in_stages(size_t step, size_t total, int stages);
