/* Runs a program, and finds where its slots went: from hardware counters or by simulation, or only
 * its time, by the clock. */
#pragma once

#include "base/error.h"
#include "counters/machine.h"
#include "profile/request.h"
#include "records/result.h"

/* The program shares our standard streams. The result lists functions by falling cycles, with the
 * absolute paths that their debug information gives. A program that fails still gives a result,
 * with its exit status. So does a run that SIGINT or SIGTERM cuts short: `*interruption` is then
 * that signal, and otherwise 0. */
bool measure_run(Arena *arena, const MeasureRequest *request, Result *result, int *interruption,
                 Error *error);
/* Fails as a simulated run would for want of its table or of the tracer, before any work is done.
 */
bool measure_check(Arena *arena, const MeasureRequest *request, Error *error);
/* The same as measure_run, with the counters of `machine`, which tests replace with a model. */
bool measure_run_on(Arena *arena, const MeasureRequest *request, const CounterMachine *machine,
                    Result *result, int *interruption, Error *error);
