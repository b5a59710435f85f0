/* The perf events on a program and all that it starts. */
#pragma once

#include "counters/children.h"
#include "counters/machine.h"
#include "counters/samples.h"

typedef struct CounterWatch CounterWatch;

/* Counting begins when `program`, which has yet to do so, calls exec. What the pointers lead to
 * outlives the watch. */
CounterWatch *counter_watch_open(const CounterMachine *machine, const CounterSet *set,
                                 pid_t program, CounterSamples *samples, CountedChildren *children,
                                 Error *error);
/* Passes what the rings hold to the samples and the children. Call it every few milliseconds. */
void counter_watch_read(CounterWatch *watch);
/* How many it has read so far. */
uint64_t counter_watch_samples(const CounterWatch *watch);
/* Frees the watch. */
CounterTotals counter_watch_close(CounterWatch *watch);
