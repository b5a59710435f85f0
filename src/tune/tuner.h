/* What the stages of a tuning share, and the two steps that they are made of: a build and a run. */
#pragma once

#include "base/random.h"
#include "tune/artifacts.h"
#include "tune/runner.h"
#include "tune/workspace/source_edits.h"

typedef enum { LEVEL_O2, LEVEL_O3, LEVEL_COUNT } TunedLevel;

typedef struct {
    double start; /* on the clock, as if every sitting had run on end */
    double session_start;
    int builds;
    double building;      /* seconds, in this sitting */
    double probing;       /* of those, to find the project's flags */
    int built;            /* in this sitting, since then */
    double slowest_build; /* seconds */
    double round_seconds; /* that a timed round at -O2 has lately taken, all told */
    double deadline;      /* on the clock, for whatever runs now */
    double credited;      /* when the runner was last given more patience */
} Budget;

typedef struct {
    Arena *arena;
    const TuneRequest *request;
    Journal journal;
    Workspace workspace;
    Runner runner;
    Artifacts artifacts;
    SourceVersions sources; /* as the baseline was built from them */
    History history;
    Budget budget;
    FlagSpace space;
    const char *compiler;      /* its name and version */
    const char *profdata_tool; /* Clang's tool for profiles; NULL for GCC */
    size_t code_size;          /* at -O2, in bytes */
    Domain domain;
    size_t levels[LEVEL_COUNT]; /* candidates */
    const char *extra_flags;    /* that follow every set, but change no code */
    const char *kept_flags;     /* that follow those: the project's, which its build would lose */
    StringList own_flags;       /* all of the project's */
    bool flags_are_unchecked;
    const char *first_failure;
    bool lacked_profile;
    size_t announced; /* the last candidate that was told of as the best */
    Random random;
    StringList notes;
} Tuner;

#define TUNER_NOTE(tuner, ...)                                                                     \
    LIST_PUSH((tuner)->arena, &(tuner)->notes, arena_format((tuner)->arena, __VA_ARGS__))

Spent tuner_spent(const Tuner *tuner);
/* Whether our own work has been little enough, so far, to leave time for thinking and waiting. */
bool tuner_has_spare_time(const Tuner *tuner);
/* What a build usually takes, and one run of every workload. */
double tuner_build_seconds(const Tuner *tuner);
double tuner_run_seconds(const Tuner *tuner);
/* How many more candidates can be built and timed before the deadline. The last build that the user
 * allows is kept for the winner. */
int tuner_candidates_left(const Tuner *tuner);

/* The user's build command, with `flags` and the kept ones. */
const char *tuner_build_command(Arena *arena, const Tuner *tuner, const char *flags);
/* Runs `script` as a build. Sets `*failure` to how it failed, or to NULL. */
bool tuner_run_build(Arena *arena, Tuner *tuner, const char *script, const char **failure,
                     Error *error);
/* The same for the user's command with `flags`, which counts against --builds. */
bool tuner_make(Arena *arena, Tuner *tuner, const char *flags, const char **failure, Error *error);
/* Takes what was just made, or failed to be, as the build of `selection`. */
bool tuner_record_build(Tuner *tuner, const Selection *selection, const char *failure,
                        size_t *candidate, Error *error);
/* Builds `selection`, unless its binary is at hand or known to be bad. Sets `*candidate` to NONE if
 * the deadline came first. */
bool tuner_build(Tuner *tuner, const Selection *selection, size_t *candidate, Error *error);

/* Runs a stored binary once, and records its time or its fault. `timing` lives in `arena`. */
bool tuner_time(Arena *arena, Tuner *tuner, size_t binary, RunTimes *timing, Error *error);

/* Deletes the copies of binaries that are far from the lead. */
void tuner_prune(Tuner *tuner);
/* Shows how far it has come, and the best so far. */
void tuner_show(Tuner *tuner, const char *stage);
