/* Examples as one basis's networks take them, and the fitting of a network to them. */
#pragma once

#include "train/forecast/dataset.h"
#include "train/forecast/settings.h"

typedef struct {
    GgnnInput input;
    Target targets[LEVEL_COUNT];
    float weight;
} TrainingSample;

typedef LIST(TrainingSample) TrainingSamples;

/* Appends the lessons in `example`: one for its graph, or one for each of its sketches. `taught`
 * has what to aim for at each level, or NULL. An example that did not run teaches only its cost,
 * unless `taught` has shares for it. */
void samples_add(Arena *arena, TrainingSamples *samples, const Model *model, Basis basis,
                 const Example *example, const Prediction *const taught[LEVEL_COUNT],
                 double weight);
/* The same with its labels. */
void samples_add_labelled(Arena *arena, TrainingSamples *samples, const Model *model, Basis basis,
                          const Example *example, double weight);

typedef struct {
    const GgnnShape *shape;
    TrainingSamples samples, checks; /* with no checks, the last weights are kept */
    GgnnNoise noise;
    LossWeights loss_weights;
    int threads;
    bool (*report)(void *owner, const FitStatus *status, bool validated); /* as a FitTask's */
    void *owner;
} TrainingJob;

/* The task points to `job`. Its score is the checks' absolute error, negated. */
FitTask training_job_task(TrainingJob *job);
