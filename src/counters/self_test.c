/* A hypervisor may accept an event and count nothing, or show the CPUID of a core whose codes mean
 * something else. The limits here are wide, since those faults are gross and real cores differ.
 *
 * Each group runs the loop by itself, so nothing is multiplexed and nothing is scaled. */
#include "counters/self_test.h"

#include "counters/group.h"
#include "counters/test_loops.h"

#include <errno.h>
#include <string.h>

/* A sibling thread that wakes between two groups can spoil a reading. */
enum { ATTEMPTS = 4 };

/* Each loop's minimum for its own share, and its maximum for every share. AMD puts the refill
 * after a mispredict under Front-End, and the wrong path can fill the Back-End. */
static const struct {
    double least, most[SHARE_COUNT];
} limits[SHARE_COUNT] = {
    [SHARE_RETIRING] = {0.40, {2, 0.50, 0.15, 0.60}},
    [SHARE_FRONT_END] = {0.35, {0.60, 2, 0.35, 0.50}},
    [SHARE_BAD_SPECULATION] = {0.15, {0.70, 0.70, 2, 0.60}},
    [SHARE_BACK_END] = {0.55, {0.25, 0.25, 0.15, 2}},
};

typedef struct {
    const CounterMachine *machine;
    const CounterSet *set;
    Error *obstacle;
    uint64_t passes;
    unsigned fired;  /* a bit for each event that has counted */
    bool is_starved; /* a group was kept off the hardware */
} SelfTest;

bool counter_self_test_shares(Share loop, const double shares[SHARE_COUNT], Error *obstacle)
{
    for (Share share = 0; share < SHARE_COUNT; share++) {
        bool is_low = share == loop && !(shares[share] >= limits[loop].least);
        if (is_low || shares[share] > limits[loop].most[share])
            return error_set(obstacle,
                             "the built-in %s loop reads as %.0f%% %s, and should be %s %.0f%%",
                             share_title(loop), 100 * shares[share], share_title(share),
                             is_low ? "at least" : "at most",
                             100 * (is_low ? limits[loop].least : limits[loop].most[share]));
    }
    return true;
}

static bool check_ratio(const SelfTest *test, Share loop, const char *what, double ratio,
                        double least, double most)
{
    return (ratio >= least && ratio <= most) ||
           error_set(test->obstacle, "the built-in %s loop reads as %.2f times its %s",
                     share_title(loop), ratio, what);
}

/* Skylake's Back-End is what the others leave, so a wider core shows there as a deficit. */
static bool check_width(const SelfTest *test, Share loop, const double counts[EVENT_COUNT])
{
    double slots[SHARE_COUNT], sum = counter_set_apply(test->set, counts, 1, slots), used = 0;
    for (Share share = 0; share < SHARE_COUNT; share++)
        used += slots[share] > 0 ? slots[share] : 0;
    double capacity = test->set->width * counts[EVENT_CYCLES];
    return check_ratio(test, loop, "core's slots", used / capacity,
                       test->machine->has_siblings ? 0.25 : 0.8, 1.15) &&
           (!counter_set_find(test->set, EVENT_SLOTS) ||
            check_ratio(test, loop, "counted slots", sum / counts[EVENT_SLOTS], 0.9, 1.1));
}

static bool judge(const SelfTest *test, Share loop, const double counts[EVENT_COUNT])
{
    double shares[SHARE_COUNT];
    double sum = counter_set_apply(test->set, counts, counter_own_cycles(counts), shares);
    for (Share share = 0; share < SHARE_COUNT; share++)
        shares[share] /= sum;
    return (loop != SHARE_RETIRING ||
            check_ratio(test, loop, "instructions",
                        counts[EVENT_INSTRUCTIONS] / RETIRING_LOOP_INSTRUCTIONS, 0.95, 1.05)) &&
           (loop != SHARE_BACK_END ||
            check_ratio(test, loop, "cycles", counts[EVENT_CYCLES] / BACK_END_LOOP_CYCLES, 0.9,
                        1.75)) &&
           check_width(test, loop, counts) &&
           counter_self_test_shares(loop, shares, test->obstacle);
}

static CounterState open_group(const SelfTest *test, const CounterSet *set, int leader,
                               CounterGroup *group)
{
    if (counter_group_open(test->machine->calls, set, leader, (CounterTarget){0, -1}, group))
        return COUNTERS_WORK;
    int cause = errno;
    error_set(test->obstacle, "%s is refused: %s", *event_names(group->counters->event),
              strerror(cause));
    return cause == EACCES || cause == EPERM ? COUNTERS_FORBIDDEN : COUNTERS_UNSUITED;
}

static GroupReading run_loop(SelfTest *test, const CounterGroup *group, Share loop)
{
    const PerfCalls *calls = test->machine->calls;
    calls->control(group->descriptors[0], PERF_EVENT_IOC_ENABLE, 0);
    calls->run_loop(loop, ++test->passes);
    return counter_group_read(calls, group);
}

static CounterState count_loop(SelfTest *test, Share loop, double counts[EVENT_COUNT])
{
    const CounterSet *set = test->set;
    for (int leader = 0; leader < set->count; leader += counter_group_size(set, leader)) {
        CounterGroup group;
        CounterState state = open_group(test, set, leader, &group);
        if (state != COUNTERS_WORK)
            return state;
        GroupReading reading = run_loop(test, &group, loop);
        counter_group_close(test->machine->calls, &group);
        if (reading.running == 0 || (double)reading.running < 0.99 * (double)reading.enabled) {
            error_set(test->obstacle, "another profiler holds the counters that %s needs",
                      *event_names(group.counters->event));
            test->is_starved = true;
            return COUNTERS_WRONG;
        }
        for (int i = 0; i < group.count; i++) {
            counts[group.counters[i].event] = (double)reading.values[i];
            test->fired |= (unsigned)(reading.values[i] > 0) << group.counters[i].event;
        }
    }
    return COUNTERS_WORK;
}

static CounterState try_loop(SelfTest *test, Share loop)
{
    test->machine->calls->run_loop(loop, 0); /* brings its code in */
    CounterState state = COUNTERS_WRONG;
    for (int i = 0; i < ATTEMPTS && state == COUNTERS_WRONG; i++) {
        double counts[EVENT_COUNT] = {0};
        state = count_loop(test, loop, counts);
        if (state == COUNTERS_WORK && !judge(test, loop, counts))
            state = COUNTERS_WRONG;
    }
    return state;
}

/* Events that the formula does not need may truly stay at zero. */
static bool check_all_fired(const SelfTest *test)
{
    unsigned needs = test->set->formula->needs | 1U << EVENT_CYCLES | 1U << EVENT_INSTRUCTIONS |
                     1U << EVENT_CRYSTAL;
    for (TopDownEvent event = 0; event < EVENT_COUNT; event++)
        if (needs & ~test->fired & 1U << event && counter_set_find(test->set, event))
            return error_set(test->obstacle, "%s counts nothing", *event_names(event));
    return true;
}

/* Some hypervisors count, and never pass the interrupt on. */
static CounterState try_sampling(SelfTest *test)
{
    const PerfCalls *calls = test->machine->calls;
    CounterSet set = *test->set;
    counter_set_choose_periods(&set, BACK_END_LOOP_CYCLES / 4);
    int leader = (int)(counter_set_find(&set, EVENT_CYCLES) - set.counters);
    while (!set.counters[leader].leads)
        leader--;
    CounterGroup group;
    CounterState state = open_group(test, &set, leader, &group);
    if (state != COUNTERS_WORK)
        return state;
    struct perf_event_mmap_page *page = calls->map(counter_group_descriptor(&group, EVENT_CYCLES));
    bool ok = page ||
              error_set(test->obstacle, "no memory can be locked for samples: %s", strerror(errno));
    if (page) {
        for (int i = 0; i < ATTEMPTS && ring_is_empty(page); i++)
            run_loop(test, &group, SHARE_BACK_END);
        ok = !ring_is_empty(page) || error_set(test->obstacle, "they count, but take no samples");
        calls->unmap(page);
    }
    counter_group_close(calls, &group);
    return ok ? COUNTERS_WORK : COUNTERS_WRONG;
}

/* An event that stays at zero explains a wrong reading, so it is named first. */
CounterState counter_self_test(const CounterMachine *machine, const CounterSet *set,
                               Error *obstacle)
{
    SelfTest test = {machine, set, obstacle};
    Error first = {0};
    for (Share loop = 0; loop < SHARE_COUNT; loop++) {
        CounterState state = try_loop(&test, loop);
        if (state != COUNTERS_WORK && state != COUNTERS_WRONG)
            return state;
        if (state == COUNTERS_WRONG && !*first.message)
            first = *obstacle;
    }
    if (!test.is_starved && !check_all_fired(&test))
        return COUNTERS_UNSUITED;
    if (!*first.message)
        return try_sampling(&test);
    *obstacle = first;
    return COUNTERS_WRONG;
}
