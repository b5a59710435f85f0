/* Fitting the paper's classifiers and their rivals to one side of a split, to predict the other. */
#pragma once

#include "train/flags/classifier_metrics.h"
#include "train/flags/gcn_tasks.h"

/* It may be fitted for one fold after another, and gathers their predictions. */
typedef struct {
    const GcnTasks *tasks;
    const GcnSettings *settings;
    GcnSides sides;
    Classifier classifiers[GCN_TASKS];
    bool *is_predicted[GCN_TASKS];                             /* by example */
    ClassPrediction *predictions[GCN_TASKS][CLASSIFIER_COUNT]; /* likewise */
    /* Private: */
    Arena arenas[GCN_TASKS];
    bool failed[GCN_TASKS];
    Error errors[GCN_TASKS];
} GcnSplit;

GcnSplit *gcn_split_create(Arena *arena, const GcnTasks *tasks, const GcnSettings *settings);
/* Set `sides` first. With nothing to predict, it fits only what a model needs. */
bool gcn_split_fit(Arena *arena, GcnSplit *split, int threads, Error *error);
PaperModel gcn_split_model(const GcnSplit *split);
