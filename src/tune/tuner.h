/* The state that the stages of a tuning share, and their two basic steps: a build and a run. */
#pragma once

#include "base/random.h"
#include "tune/artifacts.h"
#include "tune/runner.h"
#include "tune/workspace/source_edits.h"

typedef enum { LEVEL_O2, LEVEL_O3, LEVEL_COUNT } TunedLevel;

typedef struct {
    double start; /* by clock_seconds, as if all sessions had run back to back */
    double session_start;
    int builds;
    double building;      /* seconds spent on builds in this session */
    double probing;       /* the part of `building` that went on finding the project's flags */
    int built;            /* builds in this session, after that probing */
    double slowest_build; /* seconds */
    double pass_seconds;  /* the recent time of a timed pass at -O2, with its overhead */
    double deadline;      /* by clock_seconds, for the current stage */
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
    const char *profdata_tool; /* llvm-profdata for Clang; NULL for GCC */
    size_t code_size;          /* at -O2, in bytes */
    Domain domain;
    size_t levels[LEVEL_COUNT]; /* the candidates for -O2 and -O3 */
    const char *extra_flags;    /* appended to every set; they change no code */
    const char *kept_flags;     /* appended last: project flags that its build would lose */
    StringList own_flags;       /* all of the project's flags */
    bool flags_are_unchecked;
    const char *first_failure;
    bool lacked_profile;
    size_t announced; /* the last candidate that was reported as the best */
    Random random;
    StringList notes;
} Tuner;

#define TUNER_NOTE(tuner, ...)                                                                     \
    LIST_PUSH((tuner)->arena, &(tuner)->notes, arena_format((tuner)->arena, __VA_ARGS__))

Spent tuner_spent(const Tuner *tuner);
/* Whether the tuner's overhead is low enough to allow more modelling and waiting for quiet. */
bool tuner_has_spare_time(const Tuner *tuner);
/* The usual time of a build, and of one run of every workload. */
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
/* Records what was just built, or the `failure` to build it, as the build of `selection`. */
bool tuner_record_build(Tuner *tuner, const Selection *selection, const char *failure,
                        size_t *candidate, Error *error);
/* Builds `selection`, unless its binary is stored or known to be bad. Sets `*candidate` to NONE if
 * the deadline came first. */
bool tuner_build(Tuner *tuner, const Selection *selection, size_t *candidate, Error *error);

/* Runs a stored binary once, and records its time or its fault. `timing` lives in `arena`. */
bool tuner_time(Arena *arena, Tuner *tuner, size_t binary, RunTimes *timing, Error *error);

/* Deletes the copies of binaries that are far from the lead. */
void tuner_prune(Tuner *tuner);
/* Shows the progress, and the best set so far. */
void tuner_show(Tuner *tuner, const char *stage);
