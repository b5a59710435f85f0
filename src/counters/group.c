#include "counters/group.h"

#include <assert.h>
#include <errno.h>
#include <time.h>

struct perf_event_attr counter_settings(uint32_t type, uint64_t config, CounterTarget target)
{
    return (struct perf_event_attr){
        .type = type,
        .size = sizeof(struct perf_event_attr),
        .config = config,
        .sample_type = RING_SAMPLE_TYPE,
        .read_format = RING_READ_FORMAT,
        .disabled = 1,
        .inherit = target.cpu >= 0,
        .enable_on_exec = target.from_exec,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

bool counter_group_open(const PerfCalls *calls, const CounterSet *set, int leader,
                        CounterTarget target, CounterGroup *group)
{
    *group = (CounterGroup){&set->counters[leader]};
    for (; group->count < counter_group_size(set, leader); group->count++) {
        const Counter *counter = &group->counters[group->count];
        struct perf_event_attr settings = counter_settings(set->type, counter->config, target);
        settings.sample_period = counter->period;
        if (set->is_blurred && counter->period > 0)
            settings.sample_type |= PERF_SAMPLE_READ;
        if (!counter->leads)
            settings.disabled = settings.enable_on_exec = 0;
        int descriptor = calls->open(&settings, target.task, target.cpu,
                                     counter->leads ? -1 : group->descriptors[0]);
        if (descriptor < 0) {
            counter_group_close(calls, group);
            *group = (CounterGroup){counter};
            return false;
        }
        group->descriptors[group->count] = descriptor;
    }
    return true;
}

int counter_group_descriptor(const CounterGroup *group, TopDownEvent event)
{
    int at = 0;
    while (at < group->count && group->counters[at].event != event)
        at++;
    assert(at < group->count);
    return group->descriptors[at];
}

GroupReading counter_group_read(const PerfCalls *calls, const CounterGroup *group)
{
    GroupReading reading = {0};
    calls->read(group->descriptors[0], &reading, sizeof reading);
    return reading;
}

void counter_group_close(const PerfCalls *calls, const CounterGroup *group)
{
    int cause = errno;
    for (int i = group->count; i-- > 0;)
        calls->close(group->descriptors[i]);
    errno = cause;
}
