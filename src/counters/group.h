/* Opens and reads a group of perf events. They count only the program's own code, and have the
 * layouts that ring_read expects. */
#pragma once

#include "counters/machine.h"
#include "counters/ring.h"

typedef struct {
    pid_t task;     /* 0 for this thread */
    int cpu;        /* -1 for any; otherwise the task's children inherit the events */
    bool from_exec; /* counting begins at the task's exec; otherwise at PERF_EVENT_IOC_ENABLE */
} CounterTarget;

typedef struct {
    const Counter *counters;
    int count, descriptors[MAX_COUNTERS];
} CounterGroup;

/* Disabled, as a leader is. */
struct perf_event_attr counter_settings(uint32_t type, uint64_t config, CounterTarget target);

/* Opens the group that the set's counter `leader` leads. On failure nothing is left open, errno is
 * set, and `counters` points to the one that was refused. */
bool counter_group_open(const PerfCalls *calls, const CounterSet *set, int leader,
                        CounterTarget target, CounterGroup *group);
/* That of the event, which must be in the group. */
int counter_group_descriptor(const CounterGroup *group, TopDownEvent event);
/* All zeros if it cannot be read. */
GroupReading counter_group_read(const PerfCalls *calls, const CounterGroup *group);
/* Keeps errno. */
void counter_group_close(const PerfCalls *calls, const CounterGroup *group);
