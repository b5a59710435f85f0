/* Finds counters that can be trusted here, or the reason that there are none. */
#pragma once

#include "counters/self_test.h"

const char *counter_state_name(CounterState state);

/* Sets `*set` to the best one that passes its check, or else fills `obstacle`. */
CounterState counters_choose(const CounterMachine *machine, CounterSet *set, Error *obstacle);
