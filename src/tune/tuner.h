/* The state that the stages of a tuning share, its budget, and the running of a binary. */
#pragma once

#include "base/random.h"
#include "tune/artifacts.h"
#include "tune/compilers.h"
#include "tune/rebuild/rebuilder.h"
#include "tune/runner.h"
#include "tune/workspace/source_edits.h"

typedef enum { LEVEL_O2, LEVEL_O3, LEVEL_COUNT } TunedLevel;

typedef struct {
    double start; /* by clock_seconds, as if all sessions had run back to back */
    double session_start;
    int builds;
    double building;                                   /* seconds spent on builds in this session */
    double recent_build;                               /* seconds for one set */
    double baseline_build, level_build, slowest_build; /* of the user's command */
    double whole_rebuild;                              /* of all files at -O2, by the rebuilder */
    double pass_seconds; /* the recent time of a timed pass at -O2, with its overhead */
    double deadline;     /* by clock_seconds, for the current stage */
    double credited;     /* when the runner was last given more patience */
} Budget;

void budget_count_builds(Budget *budget, int count, double seconds);

enum { LARGEST_BATCH = 4 };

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
    TunedCompilers compilers;
    Rebuilder *rebuilder; /* or NULL */
    bool is_partial;      /* the search builds only the hot files */
    const char *tree_set; /* what the user's command last built; NULL if that failed */
    size_t code_size;     /* at -O2, in bytes */
    bool has_several_sources;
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
    StringList followed; /* the rules of the saved run that suggested a set */
    StringList notes;
} Tuner;

#define TUNER_NOTE(tuner, ...)                                                                     \
    LIST_PUSH((tuner)->arena, &(tuner)->notes, arena_format((tuner)->arena, __VA_ARGS__))

Spent tuner_spent(const Tuner *tuner);
/* Whether the tuner's overhead is low enough to allow more modelling and waiting for quiet. */
bool tuner_has_spare_time(const Tuner *tuner);
/* The usual time of one run of every workload. */
double tuner_run_seconds(const Tuner *tuner);
/* The time to build a candidate, which takes `build`, and to race it. */
double tuner_candidate_seconds(const Tuner *tuner, double build);
/* How many more candidates can be built and timed before the deadline. The last builds that the
 * user allows are kept for the winner. */
int tuner_candidates_left(const Tuner *tuner);

/* How many to build at once. */
size_t tuner_batch_size(const Tuner *tuner);

static inline size_t tuner_partial_choice(const Tuner *tuner)
{
    return tuner->space.count - 1;
}

/* A candidate's set, less PARTIAL_MARK. */
const char *tuner_whole_set(Arena *arena, const Tuner *tuner, size_t candidate);

void tuner_note_failure(Tuner *tuner, const char *flags, const char *reason);

/* Puts a stored binary in place for the next pass, with its environment. */
bool tuner_install(Tuner *tuner, size_t binary, Error *error);
/* Runs a stored binary once, and records its time or its fault. `timing` lives in `arena`. */
bool tuner_time(Arena *arena, Tuner *tuner, size_t binary, RunTimes *timing, Error *error);

/* Deletes the copies of binaries that are far from the lead. */
void tuner_prune(Tuner *tuner);
/* Shows the progress, and the best set so far. */
void tuner_show(Tuner *tuner, const char *stage);
