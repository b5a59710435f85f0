/* Intel's codes are those of github.com/intel/perfmon, and AMD's those of Linux's
 * tools/perf/pmu-events. An event's config is its unit mask and then its number.
 *
 * Every group must fit beside the NMI watchdog, which holds Intel's fixed counter of cycles, or one
 * of AMD's six. The kernel opens a group that does not, and then never runs it. It starts with the
 * first groups, so those are the ones that a brief program gets. */
#include "counters/events.h"

#include <assert.h>
#include <linux/perf_event.h>
#include <math.h>
#include <string.h>

static void add(CounterSet *set, TopDownEvent event, uint64_t config)
{
    assert(set->count < MAX_COUNTERS);
    set->counters[set->count++] = (Counter){event, config};
}

static void add_leader(CounterSet *set, TopDownEvent event, uint64_t config)
{
    add(set, event, config);
    set->counters[set->count - 1].leads = true;
}

/* With SMT there are four general counters. */
static CounterSet skylake(bool has_siblings)
{
    CounterSet set = {PERF_TYPE_RAW, &event_formulas[FORMULA_SKYLAKE], 4};
    add_leader(&set, EVENT_INSTRUCTIONS, 0x00c0);
    add_leader(&set, EVENT_CYCLES, 0x003c);
    add(&set, EVENT_NOT_DELIVERED, 0x019c);
    add(&set, EVENT_ISSUED, 0x010e);
    add(&set, EVENT_RETIRE_SLOTS, 0x02c2);
    add_leader(&set, EVENT_RECOVERY, 0x010d);
    if (has_siblings) {
        add(&set, EVENT_CRYSTAL, 0x013c);
        add(&set, EVENT_CRYSTAL_ALONE, 0x023c);
    }
    return set;
}

/* Ice Lake and later have eight or more general counters. */
static CounterSet later_intel(HostCore core, FormulaKind formula)
{
    enum { EDGE = 1 << 18, AT_LEAST_ONE = 1 << 24 };
    bool is_golden = core == HOST_GOLDEN_COVE || core == HOST_REDWOOD_COVE;
    int width = core == HOST_SUNNY_COVE ? 5 : is_golden ? 6 : 8;
    CounterSet set = {PERF_TYPE_RAW, &event_formulas[formula], width, formula == FORMULA_METRICS};
    if (formula == FORMULA_METRICS) {
        /* The fixed counter of slots must lead, and neither it nor a metric may take samples. */
        add_leader(&set, EVENT_SLOTS, 0x0400);
        add(&set, EVENT_RETIRING, 0x8000);
        add(&set, EVENT_BAD_SPECULATION, 0x8100);
        add(&set, EVENT_FRONT_END, 0x8200);
        add(&set, EVENT_BACK_END, 0x8300);
    } else {
        add_leader(&set, EVENT_SLOTS, 0x01a4);
        add(&set, EVENT_RETIRED_SLOTS, 0x02c2);
        add(&set, EVENT_NOT_DELIVERED, 0x019c);
        add(&set, EVENT_BACK_END_SLOTS, 0x02a4);
    }
    if (formula == FORMULA_FOUR_SLOTS)
        add(&set, EVENT_BAD_SPECULATION_SLOTS, 0x04a4); /* only counter 0 has it */
    if (is_golden)
        add(&set, EVENT_DROPPED, 0x10ad);
    if (core == HOST_SUNNY_COVE) {
        add(&set, EVENT_DROPPED, 0x100d);
        add(&set, EVENT_CLEARS, 0x010d | EDGE | AT_LEAST_ONE);
    }
    add(&set, EVENT_CYCLES, 0x003c);
    (set.is_blurred ? add : add_leader)(&set, EVENT_INSTRUCTIONS, 0x00c0);
    return set;
}

/* Bit 8 of an event's number is bit 32 of its config. */
static CounterSet zen(int width)
{
    CounterSet set = {PERF_TYPE_RAW, &event_formulas[FORMULA_ZEN], width};
    add_leader(&set, EVENT_ZEN_RETIRED, 0x00c1);
    add(&set, EVENT_ZEN_DISPATCHED, 0x07aa);
    add(&set, EVENT_ZEN_UNFED, 0x1000001a0);
    add(&set, EVENT_ZEN_STALLED, 0x100001ea0);
    add_leader(&set, EVENT_CYCLES, 0x0076);
    add_leader(&set, EVENT_INSTRUCTIONS, 0x00c0);
    return set;
}

/* A share that has its own event is far less noisy than one that is a difference of samples. */
int counter_sets_for(HostCore core, bool has_siblings, CounterSet sets[MAX_COUNTER_SETS])
{
    int count = 0;
    if (core == HOST_SKYLAKE) {
        sets[count++] = skylake(has_siblings);
    } else if (core == HOST_ZEN_4 || core == HOST_ZEN_5) {
        sets[count++] = zen(core == HOST_ZEN_4 ? 6 : 8);
    } else if (core != HOST_OTHER) {
        if (core != HOST_SUNNY_COVE && core != HOST_COYOTE_COVE)
            sets[count++] = later_intel(core, FORMULA_FOUR_SLOTS);
        sets[count++] = later_intel(core, FORMULA_THREE_SLOTS);
        sets[count++] = later_intel(core, FORMULA_METRICS);
    }
    return count;
}

/* A prime period does not fall into step with a loop. */
static uint64_t next_prime(uint64_t number)
{
    number |= 1;
    for (uint64_t divisor = 3; divisor * divisor <= number; divisor += 2) {
        if (number % divisor == 0) {
            number += 2;
            divisor = 1;
        }
    }
    return number;
}

/* How many times the event can happen in a cycle; 0 if no function's figures need it. */
static double peak_rate(const CounterSet *set, TopDownEvent event)
{
    if (event == EVENT_CYCLES || set->is_blurred)
        return event == EVENT_CYCLES;
    double slots = event == EVENT_INSTRUCTIONS;
    for (Share share = 0; share < SHARE_COUNT; share++)
        slots = fmax(slots, set->formula->slots[event][share]);
    return slots > 0 ? set->width / slots : 0;
}

void counter_set_choose_periods(CounterSet *set, uint64_t cycles)
{
    for (Counter *counter = set->counters; counter < set->counters + set->count; counter++) {
        double rate = peak_rate(set, counter->event);
        counter->period = rate > 0 ? next_prime((uint64_t)(rate * (double)cycles)) : 0;
    }
}

const Counter *counter_set_find(const CounterSet *set, TopDownEvent event)
{
    for (int i = 0; i < set->count; i++)
        if (set->counters[i].event == event)
            return &set->counters[i];
    return NULL;
}

int counter_group_size(const CounterSet *set, int leader)
{
    int end = leader + 1;
    while (end < set->count && !set->counters[end].leads)
        end++;
    return end - leader;
}

/* This is perf's formula for one thread, which needs no privilege. */
double counter_own_cycles(const double totals[EVENT_COUNT])
{
    double crystal = totals[EVENT_CRYSTAL];
    return crystal > 0 ? (1 + fmin(totals[EVENT_CRYSTAL_ALONE] / crystal, 1)) / 2 : 1;
}

double counter_set_apply(const CounterSet *set, const double counts[EVENT_COUNT], double own_cycles,
                         double slots[SHARE_COUNT])
{
    double own[EVENT_COUNT];
    memcpy(own, counts, sizeof own);
    own[EVENT_CYCLES] *= own_cycles;
    return formula_apply(set->formula, own, slots);
}
