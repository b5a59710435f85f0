/* The ways to count Top-Down on each kind of core: which events, in which groups, and how often
 * each takes a sample. */
#pragma once

#include "pipeline/host_cpu.h"
#include "records/topdown_formulas.h"

enum { MAX_COUNTERS = 9, MAX_COUNTER_SETS = 3 };

typedef struct {
    TopDownEvent event;
    uint64_t config;
    bool leads;      /* a group, of itself and the counters up to the next leader */
    uint64_t period; /* 0 if it takes no samples */
} Counter;

/* When events are multiplexed, those of a group are scheduled together. So the ones that a
 * formula subtracts from each other cover the same stretches of the run. */
typedef struct {
    uint32_t type; /* of perf_event_attr */
    const EventFormula *formula;
    int width; /* the core's slots in a cycle */
    /* If set, only cycles take samples, and each holds all that the one group counted since the
     * sample before. */
    bool is_blurred;
    int count;
    Counter counters[MAX_COUNTERS];
} CounterSet;

/* Fills `sets` with the best first, and returns how many there are. `has_siblings` tells whether
 * another hardware thread may share the core. */
int counter_sets_for(HostCore core, bool has_siblings, CounterSet sets[MAX_COUNTER_SETS]);
/* Sets the periods so that no event takes much more than one sample in `cycles` cycles. */
void counter_set_choose_periods(CounterSet *set, uint64_t cycles);
/* NULL if the set lacks the event. */
const Counter *counter_set_find(const CounterSet *set, TopDownEvent event);
int counter_group_size(const CounterSet *set, int leader);

/* Skylake counts a thread's cycles, not its slots. From the whole counts, this gives the fraction
 * of those cycles that were the thread's own and not its sibling's: from 0.5 to 1. Other cores
 * get 1.
 */
double counter_own_cycles(const double totals[EVENT_COUNT]);
/* As formula_apply, where `own_cycles` is from counter_own_cycles. */
double counter_set_apply(const CounterSet *set, const double counts[EVENT_COUNT], double own_cycles,
                         double slots[SHARE_COUNT]);
