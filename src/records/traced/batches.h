/* How far a simulated cycle count may be off for being sampled. The sample's windows are dealt into
 * batches, and each of those gives an estimate by itself. */
#pragma once

#include "base/arena.h"

#include <jansson.h>

enum { BATCH_COUNT = 8 };

typedef struct {
    double errors[BATCH_COUNT]; /* each one's estimate, less that of the whole sample */
} Batches;

/* Half the width of the 95% interval of the difference of two counts. Where two runs sampled the
 * same moments, their errors cancel. NULL stands for a count with no error. */
double batches_margin(const Batches *old, const Batches *new);

/* Sets the object's field `batches`, unless there are none. */
void batches_set(json_t *object, const Batches *batches);
/* Reads that field into `arena`, or else gives NULL. False if it is malformed. */
bool batches_read(Arena *arena, const json_t *object, const Batches **batches);
