/* Runs a program under hardware counters. */
#pragma once

#include "base/error.h"
#include "counters/events.h"
#include "counters/native_run.h"
#include "records/result.h"

/* Adds the functions and the counters' own warnings to `result`, and sets `*total` and `*end`, as
 * far as the run got. The total has no cycles if a signal came before anything was counted. No
 * process is left behind, even if we are killed. */
CountingEnd counters_run(Arena *arena, const MeasureRequest *request, const CounterMachine *machine,
                         const CounterSet *set, Result *result, RunTotal *total, RunEnd *end,
                         Error *error);
