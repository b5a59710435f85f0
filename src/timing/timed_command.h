/* One timed run of a command, which is ended if it hangs. */
#pragma once

#include "timing/stopwatch.h"

typedef enum {
    RUN_PLAIN,   /* for its wall time */
    RUN_SLICED,  /* under the stopwatch, for its CPU time */
    RUN_SAMPLED, /* for its wall time, and to see whether it is CPU-bound */
} RunMode;

typedef struct {
    RunMode mode;
    double baseline_seconds;    /* that the command usually takes; INFINITY if unknown */
    double hang_factor;         /* a run that takes this many times as long counts as hung */
    StopwatchOptions stopwatch; /* for RUN_SLICED */
} TimedCommandOptions;

/* The seconds after which a run is ended: the hang limit, or the command's own if that is less. */
double timed_command_limit(const TimedCommandOptions *options, const Command *command);

/* `command` must have a time limit. Afterwards it calls process_end_orphans. Fails only if the
 * command cannot be started. */
bool timed_command_run(const TimedCommandOptions *options, Command command, Lap *lap, Error *error);
