/* Comparing the speed of several variants of a program, such as builds with different flags.
 *
 * Each round runs the variants once in a new random order, so the machine's drift affects them all
 * alike. A disturbed run is repeated. That is unbiased, because a probe detects the disturbance and
 * the run's time plays no part. The caller supplies the run itself, usually by way of
 * timed_command.h and output_compare.h, and decides how many rounds there are. */
#pragma once

#include "base/random.h"
#include "base/statistics.h"
#include "records/timings.h"

/* The control is the baseline again (an A/A test), which shows the error of the method. */
enum { VARIANT_BASELINE = BINARY_BASELINE, VARIANT_CONTROL = BINARY_CONTROL };
#define ALL_WORKLOADS SIZE_MAX

/* One try at running a variant. */
typedef struct {
    size_t variant;
    size_t workload; /* or ALL_WORKLOADS */
    /* The rest is for the caller to fill in. */
    TimedRun *times;   /* indexed by workload */
    TimingState state; /* anything but TIMING_TIMED drops the variant for good */
    double disturbed;  /* the share of the run during which the machine was not quiet */
    bool is_skipped;   /* there is no result, as when time ran out, but the variant stays */
    bool is_last;      /* there is no time to repeat it */
} Attempt;

/* Runs, checks and times `attempt`. Returning false ends the round with `error`. */
typedef bool AttemptRunner(void *context, Attempt *attempt, Error *error);

typedef struct {
    size_t variants, workloads;
    bool runs_workloads_apart; /* each has its own attempts; otherwise one attempt runs them all */
    int most_attempts;
    double most_disturbed; /* an attempt with a larger share is repeated */
    Random *random;
    AttemptRunner *run;
    void *context;
} HarnessOptions;

typedef struct {
    TimingState state;
    bool sits_out;                 /* set by the caller, to leave it out of the coming rounds */
    LIST(const TimedRun *) rounds; /* each has a time for every workload; none once it is dropped */
} Variant;

typedef struct {
    Arena *arena;
    HarnessOptions options;
    Variant *variants;
    int repeated; /* disturbed attempts that were made again */
    int noisy;    /* disturbed attempts that had to be kept */
} Harness;

/* The harness and its times live in `arena`. One thread uses it. */
Harness harness_create(Arena *arena, HarnessOptions options);
bool harness_run_round(Harness *harness, Error *error);

/* The median over the rounds of the geometric mean over the workloads; NAN if it has no rounds. */
double harness_seconds(const Harness *harness, size_t variant);
/* How many times faster `variant` is than `other`, on one workload or on ALL_WORKLOADS, with a 95%
 * interval. Their rounds are paired in order, so neither may have sat out and then come back. It is
 * NAN with fewer than FEWEST_FOR_INTERVAL pairs. */
Estimate harness_speedup(const Harness *harness, size_t variant, size_t other, size_t workload);

/* Whether the control's speed-up over the baseline would pass for a gain or a loss: its whole
 * interval lies beyond the factor `least_gain`. A control that was not timed has not failed. */
bool harness_control_failed(Estimate control, double least_gain);
