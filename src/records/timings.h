/* Raw times of programs under sets of flags. docs/formats.md describes the file. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#define TIMING_STATES(X)                                                                           \
    X(TIMED, "timed")                                                                              \
    X(UNBUILT, "unbuilt") /* the compiler failed */                                                \
    X(FAILED, "failed")   /* it crashed, hung or exited with an error */                           \
    X(DIFFERS, "differs") /* its output is not that of -O2 */

typedef enum {
#define X(constant, key) TIMING_##constant,
    TIMING_STATES(X)
#undef X
        TIMING_STATE_COUNT
} TimingState;

typedef struct {
    double seconds; /* of CPU time, for all workloads */
    double hertz;   /* the core's clock rate meanwhile, or 0 if unknown */
} TimedRun;

/* One executable, which several sets may give. */
typedef struct {
    const char *hash; /* "" if it is unbuilt */
    TimingState state;
    LIST(TimedRun) runs; /* by round; some only if it is timed */
} TimedBinary;

enum { BINARY_BASELINE, BINARY_CONTROL }; /* the second is a copy of the first */

/* One program's sweep, made in one sitting on one machine. */
typedef struct {
    const char *program;
    const char *recipe_hash; /* of all in the recipe that the times depend on */
    const char *cpu, *compiler;
    int repeated; /* runs that were disturbed, and so made again */
    int noisy;    /* disturbed runs that were kept all the same */
    LIST(TimedBinary) binaries;
    size_t *binary_of_set;
    const char *cpu_model; /* the very processor, or NULL if unknown */
    const char *clang;     /* its name and version, if some sets are for it; or NULL */
} Sweep;

/* The sweeps of one recipe's programs. */
typedef struct {
    StringList sets;
    LIST(Sweep) sweeps;
} Timings;

const char *timings_folder(Arena *arena, const char *data_folder, const char *space);
const char *timings_path(Arena *arena, const char *data_folder, const char *space,
                         const char *recipe);
bool timings_read(Arena *arena, const char *path, Timings *timings, Error *error);
bool timings_write(const char *path, const Timings *timings, Error *error);

bool timings_have_sets(const Timings *timings, const StringList *sets);
/* The sweep of `program`, or NULL. */
const Sweep *timings_find(const Timings *timings, const char *program);
/* Replaces the sweep of the same program, or adds it in the order of their names. So a file is the
 * same in whatever order its programs were timed. */
void timings_put(Arena *arena, Timings *timings, const Sweep *sweep);
/* Whether they would be stored alike. */
bool sweep_equals(const Sweep *sweep, const Sweep *other, size_t set_count);

const char *timing_state_key(TimingState state);
bool timing_state_parse(const char *key, TimingState *state);

/* So that a winner can be chosen on some runs and scored on others. */
typedef enum { RUNS_ALL, RUNS_EVEN, RUNS_ODD } Runs;

/* How many times faster `binary` is than the baseline, by their median runs; 0 unless it is timed.
 * Runs are compared in cycles where the clock's rate is known, since other tenants move it. */
double sweep_speedup(const Sweep *sweep, size_t binary, Runs runs);
/* In a unit that is good only for such ratios. */
double binary_median(const TimedBinary *binary, Runs runs);
