/* Tries a set of counters on loops whose stalls are known. It takes a few milliseconds. */
#pragma once

#include "counters/events.h"
#include "counters/machine.h"

/* X(constant, JSON value) */
#define COUNTER_STATES(X)                                                                          \
    X(COUNTERS_WORK, "available")                                                                  \
    X(COUNTERS_MISSING, "no-counters")                                                             \
    X(COUNTERS_FORBIDDEN, "no-permission")                                                         \
    X(COUNTERS_UNSUITED, "no-top-down-events")                                                     \
    X(COUNTERS_WRONG, "failed-check")

typedef enum {
#define X(constant, name) constant,
    COUNTER_STATES(X)
#undef X
} CounterState;

/* The calling thread must be on a CPU that has the events. Unless they work, sets the message of
 * `obstacle` to what went wrong. */
CounterState counter_self_test(const CounterMachine *machine, const CounterSet *set,
                               Error *obstacle);
/* Whether `shares` could be a true reading of the loop for the share `loop`. */
bool counter_self_test_shares(Share loop, const double shares[SHARE_COUNT], Error *obstacle);
