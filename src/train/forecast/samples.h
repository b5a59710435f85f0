/* Training samples, which are examples encoded for the networks of one basis, and the task that
 * fits a network to them. */
#pragma once

#include "train/forecast/dataset.h"
#include "train/forecast/settings.h"

typedef struct {
    GgnnInput input;
    Target targets[LEVEL_COUNT];
    float weight;
} TrainingSample;

typedef LIST(TrainingSample) TrainingSamples;

/* Appends the samples of `example`: one for its program graph, or one for each of its line graphs.
 * `targets` has the target at each level, or NULL. A target without shares trains only the cost. */
void training_samples_add(Arena *arena, TrainingSamples *samples, const Model *model, Basis basis,
                          const Example *example, const Prediction *const targets[LEVEL_COUNT],
                          double weight);
/* The same, with its labels as the targets. */
void training_samples_add_labelled(Arena *arena, TrainingSamples *samples, const Model *model,
                                   Basis basis, const Example *example, double weight);

typedef struct {
    const GgnnShape *shape;
    TrainingSamples samples, validation; /* without validation, the last weights are kept */
    GgnnNoise noise;
    LossWeights loss_weights;
    int threads;
    bool (*report)(void *owner, const FitStatus *status, bool validated); /* as a FitTask's */
    void *owner;
} TrainingJob;

/* The task points to `job`. Its score is the mean absolute error on the validation samples,
 * negated. */
FitTask training_job_task(TrainingJob *job);
