/* Fitting one fact network, and scoring some. */
#pragma once

#include "nn/fit.h"
#include "records/scores.h"
#include "train/facts/fact_samples.h"

typedef LIST(const FactSample *) FactSampleRefs;

typedef struct {
    FactNetworks member;
    FactSampleRefs samples, validation; /* without validation, the last weights are kept */
    GgnnNoise noise;
    int threads;
    bool (*report)(void *owner, const FitStatus *status, bool validated); /* as a FitTask's */
    void *owner;
} FactJob;

/* The task points to `job`. Its score is the mean of its facts' relative losses, negated. */
FitTask fact_job_task(FactJob *job);

/* The output that would match `target`. */
float fact_mark_output(FactMark kind, double target);
FactScores fact_scores(const FactNetworks *networks, const FactSampleRefs *samples, int threads);
