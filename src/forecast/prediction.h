/* The networks' output for a function at one level, and the intervals and probabilities that follow
 * from it. */
#pragma once

#include "features/encode_source.h"
#include "records/result.h"

/* Zeroed is empty. */
typedef struct {
    float shares[SHARE_COUNT];
    float bins[SHARE_COUNT][BIN_COUNT];
    float cost; /* from 0 for next to none of the program's time, to 1 for all of it */
    /* For each line from that of the function's name: each share's part of the function's slots. */
    size_t line_count;
    float (*lines)[SHARE_COUNT];
} Prediction;

/* What validation showed about a model's predictions, at one level and on one basis. */
typedef struct {
    double error;                   /* the mean absolute error; negative if it lacks the level */
    double error_scale;             /* multiplies prediction_error */
    double tail;                    /* the mass that an 80% interval leaves out at each end */
    double slope;                   /* multiplies the logit of a bottleneck's probability */
    double biases[SHARE_COUNT + 1]; /* added to that logit, for each stall and for none */
} Calibration;

#define INTERVAL_COVERAGE 0.8

/* The prediction that matches a label, as a training target. It has no lines. */
Prediction prediction_from_label(const Shares *shares, double part_of_program);
/* mean = (1 - part) * mean + part * next. */
void prediction_blend(Arena *arena, Prediction *mean, const Prediction *next, double part);

Shares prediction_shares(const Prediction *prediction);
/* The mean absolute error that its own histograms expect. */
double prediction_error(const Prediction *prediction);
/* The share's interval, which always contains its forecast. */
void prediction_interval(const Prediction *prediction, Share share, double tail, double *low,
                         double *high);
/* The logit of the chance that `stall`, which may be SHARE_NONE, is the bottleneck. */
double prediction_logit(const Prediction *prediction, Share stall, WorkloadClass workload_class);
Confidence prediction_confidence(const Prediction *prediction, const Calibration *calibration,
                                 WorkloadClass workload_class);
/* The part of the function's slots that a line loses to stalls. */
double prediction_lost(const Prediction *prediction, size_t offset);
