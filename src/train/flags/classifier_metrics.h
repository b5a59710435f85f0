/* Accuracy, F1 and precision against recall, from a classifier's predictions. */
#pragma once

#include "records/flag_scores.h"

enum { MOST_CLASSES = 4 };

typedef struct {
    int label;
    float probabilities[MOST_CLASSES];
} ClassPrediction;

/* `count` is at least 1. Figures that need a class other than 0 are NAN if none occurs. */
ClassScores classifier_metrics(const ClassPrediction *predictions, size_t count, int classes);
