/* A program's real time, by itself or beside its simulated cycles. */
#pragma once

#include "counters/machine.h"
#include "measure/repeat_input.h"
#include "profile/request.h"
#include "records/result.h"

/* Runs the program natively, as often as the request says, and makes a result of the clock alone.
 * For --clock, counters that work take the samples. `input` may be NULL for one run. */
bool real_time_run(Arena *arena, const MeasureRequest *request, const CounterMachine *machine,
                   RepeatedInput *input, Result *result, int *interruption, Error *error);
/* Puts that result's times in `simulated`, and says where the two disagree. */
void real_time_attach(Arena *arena, const Result *native, Result *simulated);
