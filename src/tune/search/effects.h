/* A Bayesian model of what each choice does to one program's time.
 *
 * Few choices matter, so a build's gain is the sum of a few effects, each of which belongs to some
 * choice. Which choices, and how large the effects are, is drawn by Gibbs sampling. A build that
 * changes ten flags thus tests them all, and the model works out which of them did it. */
#pragma once

#include "base/random.h"
#include "tune/history.h"

enum { EFFECT_SLOTS = 24, EFFECT_DRAWS = 64 };

/* Gains are logarithms of speed-ups. Zeroed is ready. */
typedef struct {
    size_t choices[EFFECT_SLOTS]; /* the sampler's state */
    double sizes[EFFECT_SLOTS];
    double residual_sd; /* the standard deviation of what the sum does not explain */
    float draws[SPACE_MOST_CHOICES][EFFECT_DRAWS]; /* equally likely gains of each choice */
    int draw_count;
} Effects;

/* Replaces the draws with `draws` new ones. The history needs a timed candidate. */
void effects_update(Effects *effects, const FlagSpace *space, const History *history, Domain domain,
                    int draws, Random *random);
double effects_mean(const Effects *effects, size_t choice);
