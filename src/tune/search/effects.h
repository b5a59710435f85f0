/* A Bayesian model of what each choice does to one program's time.
 *
 * Few choices matter, so a build's gain is modelled as the sum of a few effects, each of which
 * belongs to one choice. Gibbs sampling draws the choices and the sizes of their effects. A build
 * that changes ten flags thus tests them all, and the model infers which of them mattered. */
#pragma once

#include "base/random.h"
#include "tune/history.h"

enum { EFFECT_SLOTS = 24, EFFECT_DRAWS = 64 };

/* Gains are logarithms of speed-ups. Start with a zeroed one. */
typedef struct {
    size_t choices[EFFECT_SLOTS]; /* the sampler's state */
    double sizes[EFFECT_SLOTS];
    double residual_sd; /* the standard deviation of what the sum does not explain */
    float draws[SPACE_MOST_CHOICES][EFFECT_DRAWS]; /* posterior draws of each choice's gain */
    int draw_count;
} Effects;

/* Replaces the draws with `draws` new ones. The history needs a timed candidate. */
void effects_update(Effects *effects, const FlagSpace *space, const History *history, Domain domain,
                    int draws, Random *random);
double effects_mean(const Effects *effects, size_t choice);
