/* Running the user's workloads: how long they take, and whether they do what the baseline did. */
#pragma once

#include "tune/journal.h"
#include "tune/lines.h"

typedef struct {
    const char *script;
    int status;         /* of the baseline */
    StringList outputs; /* those of the named files that it writes */
    double seconds;     /* of the baseline's slowest run, by the clock on the wall */
} Workload;

typedef struct {
    Arena *arena;
    const TuneRequest *request;
    const char *folder; /* of our own, for outputs */
    Workload *workloads;
    size_t count;
    Leeway leeway;
    const regex_t *time_pattern;
    Clock clock;
    double hertz;     /* that CPU times are scaled to, once known */
    double patience;  /* seconds that may still go on waiting for a quiet core */
    double running;   /* seconds that the user's commands have taken */
    char ending[400]; /* of the last run, as shell_failure puts it */
    const char *note;
} Runner;

/* Call runner_close whatever this returns. */
bool runner_open(Arena *arena, const TuneRequest *request, const char *folder, Runner *runner,
                 Error *error);
void runner_close(Runner *runner);

/* Runs the baseline twice, to learn what is right and to choose a clock. Fails if it crashes, if
 * its output varies, or at `deadline`. */
bool runner_learn(Runner *runner, double deadline, Error *error);

typedef struct {
    TimingState state;
    const char *reason; /* unless it is timed */
    bool is_cut;        /* by the deadline, so nothing is known */
    double *seconds;    /* for each workload */
    double time;        /* their mean logarithm */
    double disturbed;
} Timing;

/* Runs each workload once. Its exit status is always looked at, and its output if `checks`. */
bool runner_time(Arena *arena, Runner *runner, bool checks, double deadline, Timing *timing,
                 Error *error);
/* The same for an instrumented build, which may be much slower and is not timed. */
bool runner_train(Arena *arena, Runner *runner, double deadline, Timing *timing, Error *error);
