/* Timing a program on a machine that others share. It runs in slices of a few milliseconds, and
 * only while nothing else runs: no other task here, and no stranger on its core's other thread.
 * What is read is its CPU time, so this suits programs that do not wait for anything. */
#pragma once

#include "base/process.h"

typedef struct Stopwatch Stopwatch;

/* Pins the calling thread to one CPU at a time until stopwatch_close; no other thread may be at
 * work. A run waits at most `patience` seconds in all for quiet, and then goes on regardless. A
 * shorter `slice`, in seconds below 1, notices more and costs more. */
Stopwatch *stopwatch_open(double patience, double slice);
/* A run that is still going at this time of clock_seconds is ended, whatever its own limit. */
void stopwatch_set_deadline(Stopwatch *stopwatch, double deadline);
void stopwatch_close(Stopwatch *stopwatch);

typedef struct {
    ProcessResult outcome;
    double disturbed; /* the share of its slices that did not both start and end in quiet */
    double seconds;   /* for which it was let run, by the clock on the wall */
    double hertz;     /* the core's mean clock rate meanwhile, or 0 if it cannot be told */
} Lap;

/* As process_run. The time limit does not count the waits. */
bool stopwatch_run(Stopwatch *stopwatch, const Command *command, Lap *lap, Error *error);
