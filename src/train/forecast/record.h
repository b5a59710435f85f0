/* What a model's file records of its training. */
#pragma once

#include "train/forecast/train.h"

#include <jansson.h>

/* Its settings and data, and those of any model that it builds on. The caller releases it. */
json_t *record_training(const TrainRequest *request, const Dataset *dataset);
/* What release 0.1.0 would have recorded for the same command, by which its checkpoints are known.
 * The caller releases it. */
json_t *record_as_released(const json_t *record);

/* The split that `model` was trained under. */
bool record_split(const Model *model, Split *split, Error *error);
/* Fails if a program on `side` was on an earlier side when `model` was trained, in the order train,
 * validation, test. */
bool record_check_side(const Model *model, const Dataset *dataset, Side side, Error *error);
/* Fails unless a model that is trained under `split` may build on `model`. */
bool record_check_unseen(const Model *model, const Dataset *dataset, Split split, Error *error);
