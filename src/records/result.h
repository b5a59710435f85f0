/* What a forecast or a measurement says about each function. Every view is made from this. All
 * parts live in the arena of whoever made the result. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "records/clock_profile.h"
#include "records/finding.h"
#include "records/run_file.h"
#include "records/traced/assembly.h"
#include "records/traced/batches.h"
#include "records/traced/call_tree.h"
#include "records/traced/run_facts.h"
#include "records/warning.h"

#include <jansson.h>
#include <stdint.h>

enum { RESULT_SCHEMA = 1 };

/* In place of a count that an imported file does not hold. */
#define COUNT_UNKNOWN UINT64_MAX

typedef enum {
    ORIGIN_PREDICTED,
    ORIGIN_SIMULATED,
    ORIGIN_IMPORTED,
    ORIGIN_COUNTED,
    ORIGIN_CLOCK,
    ORIGIN_WHAT_IF /* a replay on assumed data, of code that was not run */
} Origin;
typedef enum { BASIS_SOURCE, BASIS_COMPILED, BASIS_COUNT } Basis;

const char *origin_name(Origin origin);
bool origin_parse(const char *name, Origin *origin);
const char *basis_name(Basis basis);

typedef struct {
    int line;
    double weight; /* a fraction of the function's slots; in a forecast, of those that it loses */
    Shares shares; /* from a run only */
    uint64_t kernel_cycles;
    uint64_t hash; /* from a run: the excerpt_hash of this line alone; or 0 */
} LineResult;

typedef LIST(LineResult) LineResults;

/* A function together with all that it calls. */
typedef struct {
    Shares shares;
    uint64_t instructions, cycles, kernel_cycles;
} Inclusive;

/* How a figure varied between repeated runs. */
typedef struct {
    int runs, kept;             /* the others were dropped as outliers */
    double shares[SHARE_COUNT]; /* the standard deviation of each over the kept runs */
    double cycles;              /* likewise, as a fraction of their mean */
} Spread;

/* How sure a forecast is. */
typedef struct {
    double low[SHARE_COUNT], high[SHARE_COUNT]; /* each share's 80% interval */
    Share leaning;                              /* the bottleneck of its shares, or SHARE_NONE */
    double chance;                              /* that a run would show just that */
    bool is_sure;                               /* otherwise it depends on the data */
    double cost; /* from 0 to 1: the more, the likelier that the program spends its time here */
} Confidence;

/* What a project's saved measurement says of a function that has not changed since. */
typedef struct {
    Origin origin;
    const char *cpu;
    Shares shares;
    double weight;   /* its part of the run */
    bool is_unfit;   /* the run is */
    bool is_checked; /* against its machine code, and not only its source */
} Measured;

/* What such a measurement, if it has facts, says in place of an explanation's guesses. */
typedef struct {
    Findings findings; /* on the lines that they had in the run */
    const char *limit;
    Evidence evidence;
    bool is_idle; /* the function took no part of the run that could be told */
} SavedFindings;

/* A function's text when it ran: `lines` from that of its name, and their excerpt_hash. */
typedef struct {
    int lines;
    uint64_t hash; /* 0 if unknown */
} Excerpt;

typedef struct {
    const char *file; /* "" if unknown */
    const char *name;
    int line, end_line; /* of the name and of the closing brace; 0 if unknown */
    Origin origin;
    Basis basis;
    Shares shares;
    double error;               /* from a forecast only: the shares' expected mean absolute error */
    Confidence confidence;      /* likewise */
    const Measured *measured;   /* beside a forecast; or NULL */
    const SavedFindings *saved; /* likewise */
    uint64_t hash;     /* SourceFunction.hash, in a forecast and a saved measurement; or 0 */
    const char *level; /* from a forecast only, and NULL unless it differs from the result's */
    LineResults lines; /* heaviest first */
    Findings findings; /* from an explanation or a traced run */
    /* From a traced run only: */
    const char *limit; /* what holds up a hot function that has no finding; or NULL */
    InstructionFactsList facts;
    /* From an explanation only: */
    const char *assumes; /* the sizes of a replay, or NULL if there was none */
    const char *note;    /* why there was none, or whose replay it is a part of; or NULL */
    /* From a run or an import; the two counts also from a replay, for one call: */
    const char *object; /* the executable or library that holds the code */
    uint64_t instructions, cycles;
    uint64_t kernel_cycles;         /* from a simulated run: for its system calls and page faults */
    uint64_t detailed_instructions; /* those that went through the timing model */
    double weight;      /* from an import only: its part of the whole file, by `weighted_by` */
    double scaled_from; /* likewise: what the file's shares added up to, if far from 1; or 0 */
    const Inclusive *inclusive; /* NULL if unknown */
    const Spread *spread;       /* from repeated runs only */
    uint64_t samples;           /* from counters only: how many its figures rest on */
    double sampling_error;      /* likewise: the largest standard error of a share; 0 if unknown */
    bool is_blurred;        /* likewise: its shares, and its lines', are mixed with nearby code's */
    Excerpt excerpt;        /* from a run only */
    uint64_t code_hash;     /* from a simulated run: as hot_code_hashes gives it; or 0 */
    const Batches *batches; /* likewise; NULL if it is too small a part of the run */
} FunctionResult;

typedef struct {
    const char *file, *name, *reason; /* `name` is NULL when a whole file is skipped */
    int line;                         /* 0 if unknown */
} Skipped;

/* What the kernel spent on a counted run. No other figure includes it. */
typedef struct {
    double seconds;
    double weight; /* its part of the run's whole CPU time */
} SystemTime;

/* In seconds. Any brief program spends much of its time on being loaded, so less says nothing. */
#define SYSTEM_TIME_FLOOR 0.05

typedef struct {
    Shares shares;
    uint64_t instructions, cycles;
    uint64_t
        detailed_instructions; /* those that went through the timing model; the rest are scaled */
    uint64_t unknown_instructions; /* among those, the ones that it has no timings for */
    int exit_status;               /* the program's, or 128 plus the signal that ended it */
    const Spread *spread;          /* from repeated runs only */
    uint64_t samples;              /* from counters only */
    const SystemTime *system_time; /* from counters only; NULL if unknown */
    uint64_t kernel_cycles;
    int timing_model;       /* its version, from simulation only. Version 1 left out the kernel */
    const Batches *batches; /* from simulation only; NULL if unknown */
} RunTotal;

typedef struct {
    const char *source;      /* the kind of export, in words */
    const char *weighted_by; /* "cycles", "slots" or "time"; NULL if the file has none of them */
} ImportNote;

typedef struct {
    const char *cpu;
    const char *level; /* from a forecast only: "O0" or "O2" */
    /* From a run only, and NULL where they do not apply: */
    const char *cpu_note;   /* a caveat on the table, in lower case and with no full stop */
    const char *host;       /* the machine's own CPU in words, if the table `cpu` models another */
    const char *host_table; /* the shipped table that models the host */
    const char *inside;     /* the one function inside which the run was measured */
    bool partial;           /* the run was interrupted */
    bool is_steady;         /* it was simulated without the luck of its placement and setting */
    bool has_facts;         /* it is a traced run that was explained */
    bool is_adapted;        /* from a forecast only: its model has learned from the project */
    Origin learned_from;    /* likewise: that of its model's labels */
    /* From an explanation only: the table of its replays, and their terms in words. */
    const char *what_if_cpu, *what_if_assumptions;
    WorkloadClass workload_class; /* of its bottlenecks */
    LIST(FunctionResult) functions;
    LIST(Skipped) skipped;
    const RunTotal *total;    /* from a run only */
    const ImportNote *import; /* from an import only */
    /* Real times. With no `total` they are all that the result has, and `functions` is empty. */
    const ClockProfile *clock;
    StringList command; /* a run's program and arguments; empty if unknown */
    Warnings warnings;
    DataCosts data;           /* if it has facts */
    const CallTree *calls;    /* from a traced run whose calls were all followed; or NULL */
    const Assembly *assembly; /* from a traced run with facts; or NULL */
    RunFiles files;           /* of a run; empty if unknown */
    const char *read_from;    /* the file that held it; NULL if it has just been made */
} Result;

/* That of all its functions, but for those that an explanation has replayed. */
Origin result_origin(const Result *result);

/* Whether a simulated run timed so few of its instructions that its shares are a guess. */
enum { UNDERSAMPLED_INSTRUCTIONS = 1000 };
/* Or a counted one took so few samples. Twice this error makes a bottleneck out of nothing. */
#define UNDERSAMPLED_ERROR 0.075
bool result_is_undersampled(const FunctionResult *function);

/* That of some shares of a run or an import. SHARE_NONE also where the run is unfit, or the kernel
 * took longer than the code that the shares are of. */
Share result_bottleneck_of(const Result *result, const Shares *shares, uint64_t cycles,
                           uint64_t kernel_cycles);
/* The same for a function of any result. SHARE_NONE also where a forecast is not sure, or
 * a function is blurred. */
Share result_bottleneck(const Result *result, const FunctionResult *function);
Share measured_bottleneck(const Measured *measured, WorkloadClass workload_class);
/* Fails, and says how to get them, unless it has facts. */
bool result_check_facts(const Result *result, Error *error);
FunctionPlace result_place_of(const FunctionResult *function);
/* A run's total, with its shares as slots. */
RunCost result_total_cost(const RunTotal *total);
/* Whether its kernel cycles are known. */
bool result_has_kernel(const Result *result);
/* The part of a run that these cycles of one of its functions are, the kernel's included. */
double result_weight(const Result *result, uint64_t cycles, uint64_t kernel_cycles);
/* The kernel's part of a counted run's time if that is most of it, and otherwise 0. Functions are
 * then weighed against the whole time. */
double result_kernel_weight(const Result *result);

/* The JSON that docs/formats.md describes. The caller releases it. */
json_t *result_to_json(const Result *result);
/* Appends such JSON and releases it. It is indented, but for its long columns of numbers. */
void result_put_json(Buffer *out, json_t *root);
json_t *skipped_to_json(const Skipped *skipped, size_t count);
