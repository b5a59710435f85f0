/* Running the user's workloads, to time them and to check that they do what the baseline did. A
 * pass runs each workload once. It starts from the user's files, and restores them afterwards. */
#pragma once

#include "records/result.h"
#include "tune/journal.h"
#include "tune/workspace/workspace.h"
#include "tune/workspace/written_files.h"

typedef struct {
    const char *script;
    int status; /* of the baseline */
    WrittenFiles files;
    double seconds, watched_seconds; /* the baseline's wall time, unwatched and watched */
} RunnerWorkload;

typedef struct {
    Arena *arena;
    const TuneRequest *request;
    Workspace *workspace;
    const char *folder;        /* the tuner's own, for outputs */
    RunnerWorkload *workloads; /* the request's runs, and then its confirmations */
    size_t first, count;       /* those that a pass runs */
    Arena settings;
    const char **environment; /* of the runs, in `settings` */
    Tolerance tolerance;
    const regex_t *time_pattern;
    Clock clock;
    double hertz;              /* that CPU times are scaled to, once known */
    double patience;           /* the seconds left for waiting on a quiet core */
    double running;            /* seconds that the user's commands have taken */
    size_t known_files;        /* how many files of the undo log the baseline changes */
    const char *sporadic_file; /* changed by only some runs, so all are watched */
    int relaxations;           /* how often the comparison has been loosened */
    char ending[400];          /* how the last run ended, from shell_failure */
    const char *note;
} Runner;

/* Call runner_close whatever this returns. */
bool runner_open(Arena *arena, const TuneRequest *request, Workspace *workspace, const char *folder,
                 Runner *runner, Error *error);
void runner_close(Runner *runner);

/* Makes the passes run the request's confirmations, or again its runs. */
void runner_select(Runner *runner, bool confirms);
/* Gives the coming runs these "NAME=value" settings, which it copies. */
void runner_set_environment(Runner *runner, const StringList *settings);

/* Runs the baseline, to learn the correct output and to choose a clock. Fails if it crashes, if its
 * standard output or a file of --output varies, or at `deadline`. */
bool runner_learn(Runner *runner, double deadline, Error *error);

typedef struct {
    TimingState state;
    const char *reason; /* why the state is not TIMING_TIMED */
    bool is_cut;        /* the deadline ended it, so nothing is known */
    double *seconds;    /* for each workload */
    double time;        /* their mean logarithm */
    double disturbed;
    bool blames_file; /* the fault is in a file that may vary with the baseline too */
} RunTimes;

/* The kinds of pass. One that is not timed is watched, so it is safe for any binary. */
enum {
    PASS_TIMED = 1,
    PASS_CHECKED = 2,  /* its output is checked, and not only its exit status */
    PASS_BASELINE = 4, /* what differs outside the files of --output is ignored from now on */
    PASS_TRAINING = 8, /* of an instrumented build, which may be much slower */
};

/* `kind` has PASS_ bits. */
bool runner_pass(Arena *arena, Runner *runner, unsigned kind, double deadline, RunTimes *timing,
                 Error *error);

typedef struct {
    const Result *result; /* or NULL */
    const char *failure;  /* then */
} SampledRun;

typedef LIST(SampledRun) SampledRuns;

/* A pass of a vetted binary under `perfcast measure`: simulated on the table `cpu`, or if that is
 * NULL, sampled by the clock. Appends one run for each workload. */
bool runner_sample(Arena *arena, Runner *runner, const char *cpu, double deadline,
                   SampledRuns *runs, Error *error);
