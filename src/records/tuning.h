/* Flags that were found by timing a program, and the proof. docs/formats.md describes its JSON. */
#pragma once

#include "records/flag_scores.h"
#include "records/timings.h"

/* A speed-up has a 95% interval, and a NAN value if it was not timed. */
typedef struct {
    const char *flags;
    double seconds;   /* the median of the last runs, as the geometric mean of the workloads */
    Estimate speedup; /* of the finalist over this */
} TunedSet;

typedef struct {
    const char *flags;
    const char *without; /* the set that was timed without them; or NULL */
    Estimate speedup;    /* of that set with them, over it */
    double share;        /* of the gain over the plain level */
} TunedFlag;

typedef struct {
    const char *command;
    Estimate speedup; /* over the faster of -O2 and -O3 */
} TunedWorkload;

typedef LIST(TunedWorkload) TunedWorkloads;

typedef struct {
    const char *flags;
    double cycles; /* with the kernel's, as the geometric mean of the workloads */
} SimulatedSet;

#define TUNING_WARNINGS(X)                                                                         \
    X(CONTROL_FAILED, "control_failed")                                                            \
    X(NO_CONTROL, "no_control")                                                                    \
    X(LITTLE_SEARCH, "little_search")                                                              \
    X(LEVER_UNTRIED, "lever_untried")                                                              \
    X(NOT_COMPARED, "not_compared")                                                                \
    X(FLAGS_UNCHECKED, "flags_unchecked")                                                          \
    X(NOT_CONFIRMED, "not_confirmed")                                                              \
    X(NOT_BUILT, "not_built")

typedef enum {
#define X(constant, key) TUNING_##constant,
    TUNING_WARNINGS(X)
#undef X
} TuningWarningKind;

typedef struct {
    TuningWarningKind kind;
    const char *message;
} TuningWarning;

typedef struct {
    const char *flags;
    const char *kept_flags; /* the project's own, with which those end */
    const char *cc;         /* the compiler to use in place of the build's; or NULL */
    StringList environment; /* "NAME=value" settings to run the program with */
    bool is_gain;      /* the finalist is clearly faster than both levels, so `flags` are its */
    TunedSet finalist; /* its flags are NULL if it is one of the levels */
    LIST(TunedSet) levels;
    Estimate control; /* -O2 over itself */
    bool control_failed;
    int rounds;
    LIST(TunedFlag) parts;
    LIST(SimulatedSet) simulated; /* -O2 first. If it has any, no speed-up was measured */
    TunedWorkloads workloads, confirmations;
    StringList steps; /* shell commands, where one line of flags is not enough */
    const char *clock, *compiler, *cpu, *journal;
    int builds;
    size_t binaries, runs, dropped[TIMING_STATE_COUNT];
    double seconds; /* of the budget */
    double session_seconds, building, running,
        peak;            /* seconds since the last start; and megabytes */
    StringList compared; /* the files that the workloads write */
    LIST(TuningWarning) warnings;
    StringList notes;
} Tuning;

void tuning_warn(Arena *arena, Tuning *tuning, TuningWarningKind kind, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* The caller releases it. */
json_t *tuning_to_json(const Tuning *tuning);
