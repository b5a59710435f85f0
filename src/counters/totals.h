/* What the counters saw of a whole run, and the warnings about it. */
#pragma once

#include "counters/events.h"
#include "counters/machine.h"
#include "records/result.h"

/* In samples of cycles. */
enum { LEAST_SAMPLES_FOR_FUNCTION = 30 };

/* The times are CPU time, summed over the threads. */
typedef struct {
    double counts[EVENT_COUNT];  /* as they were read */
    double running[EVENT_COUNT]; /* the seconds for which each had a counter */
    double seconds;
    double efficiency_seconds; /* those on efficiency cores */
    double followed_seconds;   /* those in which the events were ready to count */
    uint64_t records;          /* the samples that came, of all events */
    uint64_t lost;             /* the records that the kernel dropped */
    uint64_t throttlings;
    double user_seconds; /* as Linux accounts them, whether there were events or not */
    /* From counter_samples_attribute: */
    uint64_t samples;     /* of cycles */
    double placed_cycles; /* those that the samples placed in some code, as they were read */
} CounterTotals;

/* The fraction of the followed time for which the event had a counter. */
double counter_totals_coverage(const CounterTotals *totals, TopDownEvent event);
/* Scales `counts` up for the time that each event lost to multiplexing. */
void counter_totals_scale(const CounterTotals *totals, const double counts[EVENT_COUNT],
                          double scaled[EVENT_COUNT]);
/* Sets the result's note on its CPU, and adds its warnings. */
void counter_totals_describe(Arena *arena, const CounterMachine *machine, const CounterSet *set,
                             const CounterTotals *totals, Result *result);
