/* The fitting loop, for any network whose weights are one flat block.
 *
 * The same task, settings and thread count give the same weights, whether or not the run was
 * stopped and resumed on the way. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/random.h"

typedef struct {
    int epochs;
    int batch;        /* examples that are worked on side by side */
    int accumulation; /* batches whose gradients add up to one step */
    int patience;     /* validations without a better score before it stops; two an epoch */
    int seed;
    double learning_rate, weight_decay;
    double averaging; /* the decay of the weights' moving average, which is scored and kept */
    int stages; /* if not 0, the rate is halved between this many stages, in place of a cosine */
} FitSettings;

typedef struct {
    size_t step, total_steps;
    double epoch;
    double loss;  /* the mean for an example since the last validation */
    double score; /* from the latest validation */
    double best_score, best_epoch;
    int stale; /* validations since the best */
} FitStatus;

typedef struct {
    size_t weight_count, example_count;
    void *context;
    /* How much work an example is, in any unit. */
    size_t (*cost)(void *context, size_t example);
    /* Returns the example's loss, and adds `scale` times its gradient. Called on many threads. */
    float (*learn)(void *context, Arena *scratch, const float *weights, float *gradients,
                   size_t example, float scale, Random *random);
    /* Scores the weights on the validation side; higher is better. With NULL the last are kept. */
    double (*validate)(void *context, const float *weights);
    /* Called after each step. Returning false pauses the run after a validation. May be NULL. */
    bool (*report)(void *context, const FitStatus *status, bool validated);

    int threads;
    const char *checkpoint; /* written at each validation, and resumed from if present; or NULL */
    const char *identity;   /* of the data and the settings; a checkpoint of another is refused */
    const char *released_identity; /* what release 0.1.0 called the same; or NULL */
} FitTask;

/* Whether the run has ended, and is not just paused. */
bool fit_is_over(const FitStatus *status, const FitSettings *settings);

/* Fits `weights`, from their initial values, and leaves the best that validation saw there. */
bool fit_run(const FitTask *task, const FitSettings *settings, float *weights, FitStatus *status,
             Error *error);
