/* Which examples train, which choose between models, and which score the chosen one. */
#pragma once

#include "train/forecast/dataset.h"

typedef enum {
    SPLIT_PROJECT, /* each program goes where its recipe says; to training if it does not say */
    SPLIT_RANDOM,  /* the paper's: 80, 10 and 10% of the functions, whatever their program */
} Split;

#define SPLIT_NAMES "project|random"
#define SIDE_NAMES "train|validation|test"

const char *split_name(Split split);
bool split_parse(const char *name, Split *split);
const char *side_name(Side side);
bool side_parse(const char *name, Side *side);

/* Sets each example's side. Our own programs always train. A function that several programs have a
 * copy of stays only on the latest of their sides, in the order train, validation, test. Fails if a
 * family is on two sides. */
bool split_apply(Dataset *dataset, Split split, Error *error);

/* The functions of real programs on `side` that have a label at `level`. */
size_t split_count(const Dataset *dataset, Side side, Level level);
/* Fails if there are none at any level. */
bool split_check_side(const Dataset *dataset, Side side, Error *error);
