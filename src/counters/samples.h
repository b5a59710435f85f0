/* Places samples in the code of their processes, and turns their counts into functions. */
#pragma once

#include "counters/ring.h"
#include "counters/totals.h"
#include "profile/profile.h"

typedef struct Samples Samples;

/* `set` and `profile` outlive it. */
Samples *samples_create(const CounterSet *set, Profile *profile);
void samples_destroy(Samples *samples);

/* Takes a record of a mapping or a fork. These may come in any order. */
void samples_note(Samples *samples, const RingRecord *record);
/* Takes a sample, and the counts that it stands for. */
void samples_add(Samples *samples, const RingRecord *record, const double counts[EVENT_COUNT]);
/* Call this after each reading of all rings. A sample is placed a round after it came, when the
 * mappings before it have come too, whichever CPU made them. */
void samples_end_round(Samples *samples);

/* Adds the functions to `result`, by falling cycles, and returns the total. One with few samples
 * counts in the total alone, and is listed as skipped if it took a hundredth of the cycles.
 * Completes `totals`. */
RunTotal samples_attribute(Arena *arena, Samples *samples, CounterTotals *totals, Result *result);
