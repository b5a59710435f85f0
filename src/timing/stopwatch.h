/* Timing a program on a shared machine. It runs in slices of a few milliseconds, and only while the
 * machine is quiet: no other task can run, and the core's sibling thread is idle. The result is CPU
 * time, so this suits programs that never wait. */
#pragma once

#include "base/process.h"

typedef struct {
    double slice;    /* in seconds, below 1. A shorter one detects more noise and costs more. */
    double patience; /* the total seconds that a run may wait for quiet; then it goes on anyway */
    double deadline; /* the time of clock_seconds at which the run is ended; or INFINITY */
} StopwatchOptions;

typedef struct {
    ProcessResult outcome;
    double seconds;    /* of wall time for which it was allowed to run */
    double disturbed;  /* the share of its slices that did not both start and end in quiet */
    double hertz;      /* the core's mean clock rate during the run, or 0 if unknown */
    bool is_cpu_bound; /* set only by activity_run */
} Lap;

/* Like process_run, but the time limit does not count the waits. The calling thread is pinned to a
 * CPU during the call, and no other thread may be running. */
bool stopwatch_run(const StopwatchOptions *options, const Command *command, Lap *lap, Error *error);
