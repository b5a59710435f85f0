/* The perf events on a program and all that it starts. */
#pragma once

#include "measure/counter_children.h"
#include "measure/counter_machine.h"
#include "measure/counter_samples.h"

typedef struct Watch Watch;

/* Counting begins when `program`, which has yet to do so, calls exec. What the pointers lead to
 * outlives the watch. */
Watch *watch_open(const CounterMachine *machine, const CounterSet *set, pid_t program,
                  Samples *samples, CountedChildren *children, Error *error);
/* Passes what the rings hold to the samples and the children. Call it every few milliseconds. */
void watch_read(Watch *watch);
/* How many it has read so far. */
uint64_t watch_samples(const Watch *watch);
/* Frees the watch. */
CounterTotals watch_close(Watch *watch);
