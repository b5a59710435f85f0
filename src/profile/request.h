/* What is asked of a run, and how it ended, under any backend. */
#pragma once

#include "base/arena.h"

typedef enum {
    BACKEND_SIMULATED,
    BACKEND_COUNTERS,
    BACKEND_AUTO, /* counters, if they work here and no other field asks for simulation */
    BACKEND_CLOCK,
} Backend;

struct TraceWriter;

typedef struct {
    const char *const *arguments; /* the program and its arguments, ending with NULL */
    Backend backend;
    bool no_inline;      /* keep inlined code with the symbol that holds it */
    bool inline_library; /* count the libraries' inlined code for their own functions */
    int repeat;          /* how many runs to average, if more than 1 */
    int normal_status;   /* an exit status that gets no warning, besides 0 */
    /* For simulation only: */
    const char *cpu;      /* a table's name or file, or "host"; NULL for CPU_DEFAULT */
    const char *function; /* count only what runs inside it; or NULL */
    bool full;            /* simulate every instruction, however long the run */
    int density;          /* how many times more than usual to simulate, if more than 1 */
    bool is_steady;       /* leave out the luck of placement, environment, time and seeds */
    bool is_unseeded;     /* in a steady run, but keep the real clocks and random bytes */
    StringList variables; /* more for a steady run's environment, each NAME or NAME=VALUE */
    bool with_clock;      /* also run it natively, and compare */
    bool explains;        /* find the run's facts and findings */
    bool lists_cold_code; /* with those facts, list all of the program's own code that ran */
    bool shows_progress;
    struct TraceWriter *trace; /* gets the streams; or NULL */
    const char *replay;        /* a saved trace, in place of `arguments`; or NULL */
} MeasureRequest;

/* How a run ended. */
typedef struct {
    int status;       /* the program's, or 128 plus the signal that ended it or interrupted us */
    int interruption; /* SIGINT or SIGTERM if one cut the run short, or 0 */
    double system_seconds; /* of the program and its children */
    double user_seconds;   /* of the same; 0 if the times are unknown */
} RunEnd;
