/* Running the user's workloads: how long they take, and whether they do what the baseline did.
 * Every round of them starts from the user's files, and leaves those as they were. */
#pragma once

#include "tune/journal.h"
#include "tune/workspace/workspace.h"
#include "tune/workspace/written_files.h"

typedef struct {
    const char *script;
    int status; /* of the baseline */
    WrittenFiles files;
    double seconds, watched_seconds; /* of the baseline, by the clock on the wall */
} RunnerWorkload;

typedef struct {
    Arena *arena;
    const TuneRequest *request;
    Workspace *workspace;
    const char *folder; /* of our own, for outputs */
    RunnerWorkload *workloads;
    size_t count;
    Tolerance tolerance;
    const regex_t *time_pattern;
    Clock clock;
    double hertz;       /* that CPU times are scaled to, once known */
    double patience;    /* seconds that may still go on waiting for a quiet core */
    double running;     /* seconds that the user's commands have taken */
    size_t known_files; /* those of the log that the baseline changes */
    const char
        *sporadic_file; /* a file that only some of its runs change; then every run is watched */
    int relaxations;    /* of the comparison, so far */
    char ending[400];   /* of the last run, as shell_failure puts it */
    const char *note;
} Runner;

/* Call runner_close whatever this returns. */
bool runner_open(Arena *arena, const TuneRequest *request, Workspace *workspace, const char *folder,
                 Runner *runner, Error *error);
void runner_close(Runner *runner);

/* Runs the baseline, to learn what is right and to choose a clock. Fails if it crashes, if its
 * standard output or a named file varies, or at `deadline`. */
bool runner_learn(Runner *runner, double deadline, Error *error);

typedef struct {
    TimingState state;
    const char *reason; /* unless it is timed */
    bool is_cut;        /* by the deadline, so nothing is known */
    double *seconds;    /* for each workload */
    double time;        /* their mean logarithm */
    double disturbed;
    bool blames_file; /* one that was not named, and that may vary with the baseline too */
} RunTimes;

/* What a round is like. A round that is not timed is watched, so it is safe for any binary. */
enum {
    ROUND_TIMED = 1,
    ROUND_CHECKED = 2,  /* its output is looked at, and not only its exit status */
    ROUND_BASELINE = 4, /* so what differs in a file that was not named is left out from now on */
    ROUND_TRAINING = 8, /* of an instrumented build, which may be much slower */
};

/* Runs each workload once. `kind` has ROUND_ bits. */
bool runner_round(Arena *arena, Runner *runner, unsigned kind, double deadline, RunTimes *timing,
                  Error *error);
