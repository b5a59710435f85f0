/* Places samples in the code of their processes, and turns their counts into functions. */
#pragma once

#include "counters/ring.h"
#include "counters/totals.h"
#include "profile/profile.h"

typedef struct CounterSamples CounterSamples;

/* `set` and `profile` outlive it. */
CounterSamples *counter_samples_create(const CounterSet *set, Profile *profile);
void counter_samples_destroy(CounterSamples *samples);

/* Takes a record of a mapping or a fork. These may come in any order. */
void counter_samples_note(CounterSamples *samples, const RingRecord *record);
/* Takes a sample, and the counts that it stands for. */
void counter_samples_add(CounterSamples *samples, const RingRecord *record,
                         const double counts[EVENT_COUNT]);
/* Call this after each reading of all rings. A sample is placed one poll after it came, when the
 * mappings before it have come too, whichever CPU made them. */
void counter_samples_end_poll(CounterSamples *samples);

/* Adds the functions to `result`, by falling cycles, and returns the total. One with few samples
 * counts in the total alone, and is listed as skipped if it took a hundredth of the cycles.
 * Completes `totals`. */
RunTotal counter_samples_attribute(Arena *arena, CounterSamples *samples, CounterTotals *totals,
                                   Result *result);
