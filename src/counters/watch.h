/* The perf events on a program and all that it starts. */
#pragma once

#include "counters/children.h"
#include "counters/machine.h"
#include "counters/samples.h"

typedef struct CounterWatch CounterWatch;

/* Counting begins when `program`, which has yet to do so, calls exec. What the pointers lead to
 * outlives the watch. */
CounterWatch *watch_open(const CounterMachine *machine, const CounterSet *set, pid_t program,
                         Samples *samples, CountedChildren *children, Error *error);
/* Passes what the rings hold to the samples and the children. Call it every few milliseconds. */
void watch_read(CounterWatch *watch);
/* How many it has read so far. */
uint64_t watch_samples(const CounterWatch *watch);
/* Frees the watch. */
CounterTotals watch_close(CounterWatch *watch);
