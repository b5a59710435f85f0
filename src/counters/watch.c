/* Events that children inherit can have a ring only if each is tied to a CPU. So every online CPU
 * has a software event that reports mappings, forks and exits, and whose running time is the
 * program's time there. Its ring also takes the samples of that CPU's counters.
 *
 * Before Linux 6.12 a group that is read at each sample cannot be inherited. So with a blurred set
 * each thread gets its own when its fork is reported, and its first millisecond or so is missed. */
#include "counters/watch.h"

#include "counters/group.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    struct perf_event_mmap_page *page; /* or NULL */
    int cpu, reporter;                 /* both -1 in a thread's ring */
    pid_t thread;                      /* 0 once it has ended */
    int group_count;
    CounterGroup groups[MAX_COUNTERS];
    uint64_t ids[MAX_COUNTERS]; /* of the set's counters that take samples on a CPU */
    GroupReading last;          /* of a thread */
} Ring;

struct CounterWatch {
    Arena arena;
    const CounterMachine *machine;
    const PerfCalls *calls;
    const CounterSet *set;
    CounterSamples *samples;
    CountedChildren *children;
    LIST(Ring) rings;
    CounterTotals totals;
    double thread_seconds; /* for which threads had a group */
    RecordSpace space;
};

/* Keeps errno. */
static void close_ring(const CounterWatch *watch, const Ring *ring)
{
    int cause = errno;
    for (int i = 0; i < ring->group_count; i++)
        counter_group_close(watch->calls, &ring->groups[i]);
    if (ring->page)
        watch->calls->unmap(ring->page);
    if (ring->reporter >= 0)
        watch->calls->close(ring->reporter);
    errno = cause;
}

/* The functions that open or keep a ring set errno on failure. */
static bool keep_ring(CounterWatch *watch, const Ring *ring, bool is_whole)
{
    if (is_whole)
        LIST_PUSH(&watch->arena, &watch->rings, *ring);
    else
        close_ring(watch, ring);
    return is_whole;
}

static bool join_ring(const CounterWatch *watch, Ring *ring, int leader, CounterTarget target)
{
    const PerfCalls *calls = watch->calls;
    CounterGroup *group = &ring->groups[ring->group_count++];
    bool ok = counter_group_open(calls, watch->set, leader, target, group);
    for (int i = 0; ok && i < group->count; i++)
        ok = group->counters[i].period == 0 ||
             (calls->control(group->descriptors[i], PERF_EVENT_IOC_SET_OUTPUT,
                             (uintptr_t)ring->reporter) == 0 &&
              calls->control(group->descriptors[i], PERF_EVENT_IOC_ID,
                             (uintptr_t)&ring->ids[leader + i]) == 0);
    return ok;
}

static bool open_on_cpu(CounterWatch *watch, pid_t program, int cpu)
{
    const CounterSet *set = watch->set;
    CounterTarget target = {program, cpu, .from_exec = true};
    struct perf_event_attr settings =
        counter_settings(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, target);
    settings.mmap = settings.task = 1;
    Ring ring = {.cpu = cpu, .reporter = watch->calls->open(&settings, program, cpu, -1)};
    ring.page = ring.reporter >= 0 ? watch->calls->map(ring.reporter) : NULL;
    bool ok = ring.page != NULL;
    if (!set->is_blurred && CPU_ISSET(cpu, &watch->machine->counted))
        for (int leader = 0; ok && leader < set->count; leader += counter_group_size(set, leader))
            ok = join_ring(watch, &ring, leader, target);
    return keep_ring(watch, &ring, ok);
}

static bool open_on_thread(CounterWatch *watch, pid_t thread, bool from_exec)
{
    const PerfCalls *calls = watch->calls;
    Ring ring = {.cpu = -1, .reporter = -1, .thread = thread, .group_count = 1};
    CounterGroup *group = ring.groups;
    if (counter_group_open(calls, watch->set, 0, (CounterTarget){thread, -1, from_exec}, group))
        ring.page = calls->map(counter_group_descriptor(group, EVENT_CYCLES));
    return keep_ring(watch, &ring,
                     ring.page && (from_exec || calls->control(group->descriptors[0],
                                                               PERF_EVENT_IOC_ENABLE, 0) == 0));
}

static void free_watch(CounterWatch *watch)
{
    for (size_t i = 0; i < watch->rings.count; i++)
        close_ring(watch, &watch->rings.items[i]);
    arena_free(&watch->arena);
    free(watch);
}

CounterWatch *counter_watch_open(const CounterMachine *machine, const CounterSet *set,
                                 pid_t program, CounterSamples *samples, CountedChildren *children,
                                 Error *error)
{
    CounterWatch *watch = heap_alloc(1, sizeof *watch);
    watch->machine = machine;
    watch->calls = machine->calls;
    watch->set = set;
    watch->samples = samples;
    watch->children = children;
    bool ok = !set->is_blurred || open_on_thread(watch, program, true);
    for (int cpu = 0; ok && cpu < CPU_SETSIZE; cpu++)
        ok = !CPU_ISSET(cpu, &machine->online) || open_on_cpu(watch, program, cpu);
    if (ok)
        return watch;
    error_system(error, "", "open the counters");
    error_hint(error, "check `ulimit -l` and `ulimit -n`, or use --backend simulated");
    free_watch(watch);
    return NULL;
}

static void take_sample(CounterWatch *watch, Ring *ring, const RingRecord *record)
{
    const CounterSet *set = watch->set;
    bool has_reading = record->group.count == (uint64_t)set->count;
    double counts[EVENT_COUNT] = {0};
    for (int i = 0; i < set->count; i++) {
        const Counter *counter = &set->counters[i];
        if (has_reading)
            counts[counter->event] =
                (double)(int64_t)(record->group.values[i] - ring->last.values[i]);
        else if (ring->ids[i] == record->id)
            counts[counter->event] = (double)counter->period;
    }
    if (has_reading)
        ring->last = record->group;
    counter_samples_add(watch->samples, record, counts);
    watch->totals.records++;
}

/* A thread that gets no group shows in the time that was not followed. */
static void follow_task(CounterWatch *watch, const RingRecord *record)
{
    bool is_new = record->type == PERF_RECORD_FORK;
    if (is_new && record->process != record->parent)
        children_add(watch->children, (pid_t)record->process);
    if (!watch->set->is_blurred)
        return;
    if (is_new)
        open_on_thread(watch, (pid_t)record->thread, false);
    for (size_t i = 0; !is_new && i < watch->rings.count; i++)
        if (watch->rings.items[i].thread == (pid_t)record->thread)
            watch->rings.items[i].thread = 0;
}

/* A fork adds a ring, and so may move them all. */
static void read_ring(CounterWatch *watch, size_t index)
{
    for (RingRecord record; ring_read(watch->rings.items[index].page, &watch->space, &record);) {
        if (record.type == PERF_RECORD_SAMPLE)
            take_sample(watch, &watch->rings.items[index], &record);
        if (record.type == PERF_RECORD_MMAP || record.type == PERF_RECORD_FORK)
            counter_samples_note(watch->samples, &record);
        if (record.type == PERF_RECORD_FORK || record.type == PERF_RECORD_EXIT)
            follow_task(watch, &record);
        watch->totals.lost += record.lost;
        watch->totals.throttlings += record.type == PERF_RECORD_THROTTLE;
    }
}

static void add_totals(CounterWatch *watch, const Ring *ring)
{
    CounterTotals *totals = &watch->totals;
    for (const CounterGroup *group = ring->groups; group < ring->groups + ring->group_count;
         group++) {
        GroupReading reading = counter_group_read(watch->calls, group);
        for (int i = 0; i < group->count; i++) {
            totals->counts[group->counters[i].event] += (double)reading.values[i];
            totals->running[group->counters[i].event] += (double)reading.running * 1e-9;
        }
        watch->thread_seconds += ring->cpu < 0 ? (double)reading.enabled * 1e-9 : 0;
    }
    if (ring->cpu < 0)
        return;
    CounterGroup reporter = {.descriptors = {ring->reporter}};
    double seconds = (double)counter_group_read(watch->calls, &reporter).running * 1e-9;
    totals->seconds += seconds;
    totals->efficiency_seconds += CPU_ISSET(ring->cpu, &watch->machine->counted) ? 0 : seconds;
}

void counter_watch_read(CounterWatch *watch)
{
    for (size_t i = 0; i < watch->rings.count; i++)
        read_ring(watch, i);
    for (size_t i = watch->rings.count; i-- > 0;) {
        Ring *ring = &watch->rings.items[i];
        if (ring->cpu >= 0 || ring->thread != 0)
            continue;
        read_ring(watch, i);
        add_totals(watch, ring);
        close_ring(watch, ring);
        *ring = watch->rings.items[--watch->rings.count];
    }
    counter_samples_end_poll(watch->samples);
}

uint64_t counter_watch_samples(const CounterWatch *watch)
{
    return watch->totals.records;
}

/* An event's own enabled time does not show what it lost to multiplexing: it also grows on other
 * CPUs and on efficiency cores. */
CounterTotals counter_watch_close(CounterWatch *watch)
{
    for (size_t i = 0; i < watch->rings.count; i++)
        add_totals(watch, &watch->rings.items[i]);
    CounterTotals totals = watch->totals;
    totals.followed_seconds = totals.seconds - totals.efficiency_seconds;
    if (watch->set->is_blurred)
        totals.followed_seconds = fmin(totals.followed_seconds, watch->thread_seconds);
    free_watch(watch);
    return totals;
}
