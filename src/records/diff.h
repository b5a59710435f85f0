/* Whether each function has become faster. All parts live in the arena of whoever made it. */
#pragma once

#include "base/statistics.h"
#include "records/result.h"

typedef enum {
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_UNCLEAR,
    VERDICT_UNCHANGED,
    VERDICT_COUNT
} Verdict;

const char *verdict_name(Verdict verdict);

typedef struct {
    bool is_known;
    Shares shares;
    double cycles;      /* of one call in the worst case, or of the run; NAN if unknown */
    bool is_unreliable; /* its shares are blurred, or from an unfit run, and name no bottleneck */
    double instructions, weight; /* from a run only; the first is NAN if unknown */
} DiffSide;

/* X(constant, name) */
#define CODE_CHANGES(X)                                                                            \
    X(UNKNOWN, "unknown")                                                                          \
    X(SAME, "same")                                                                                \
    X(EDITED, "edited") X(DIFFERENT, "different") X(ADDED, "added") X(REMOVED, "removed")

/* Edited code has another text. Different code ran other instructions, with no edit to be seen. */
typedef enum {
#define X(constant, name) CHANGE_##constant,
    CODE_CHANGES(X)
#undef X
} CodeChange;

typedef struct {
    int line; /* in the new version */
    double part;
} LineChange;

enum { STALL_KERNEL = SHARE_COUNT, STALL_COUNT };

/* How a function, or the whole, differs between two runs. Each figure is in cycles, the kernel's
 * included, as a part of the whole old run. */
typedef struct {
    CodeChange code;
    Estimate effect; /* of the edit, with its 95% interval */
    double luck;     /* the rest of the difference, which is put down to placement and sampling */
    double with_callees;        /* the difference of its inclusive figures; NAN if unknown */
    double stalls[STALL_COUNT]; /* the difference by Share, and in the kernel */
    bool is_named;              /* it helps to explain the whole; only then is the rest filled in */
    const char *cause;          /* in lower case and with no full stop */
    LIST(LineChange) lines;     /* those that got dearer, the most first */
    Findings new_findings, gone_findings;
} RunChange;

typedef struct {
    const char *file, *name;
    int line; /* in the new version, or else in the old one; 0 if unknown */
    DiffSide before, after;
    Verdict verdict;
    double speedup, best_case_speedup; /* NAN if unknown */
    const char *reason;                /* why it is unclear, or NULL */
    const char *warning;               /* or NULL */
    const char *assumes;               /* or NULL */
    const char *old_file, *old_name;   /* each NULL unless the old version has another */
    bool is_minor;                     /* unclear, but too small a part of its runs to matter */
    const char *object;                /* of two runs only: the file that holds its code, or NULL */
    RunChange *change;                 /* of two runs only, and NULL if there is no verdict */
} FunctionDiff;

/* The kinds that make a pair unfit, beside those of either run. */
#define DIFF_WARNING_KINDS                                                                         \
    "different_status different_program different_command different_input different_model "        \
    "different_system_time different_output not_built"

typedef struct {
    const char *kind;    /* as a run's warning has it, or one that only a pair can have */
    const char *message; /* whole sentences */
    bool is_unfit;       /* it withholds every verdict */
} DiffWarning;

/* A function as it is written, wherever it is inlined. */
typedef struct {
    const char *file, *name;
    int line;             /* in the new version, or else in the old one */
    double before, after; /* its cycles, as parts of the old version's whole run; or NAN */
    CodeChange code;      /* of its text, with its macros expanded */
} CarriedFunction;

/* What an edit does to a whole program, by a run of one version that is carried onto the other. */
typedef struct {
    const char *cpu, *command; /* of the run */
    bool is_of_new;            /* the run is of the new version, and was carried back */
    Verdict verdict;
    const char *reason;  /* why it is unclear, or NULL */
    const char *assumes; /* what else it takes for granted, or NULL */
    bool has_change;
    Estimate change;                 /* in cycles, as a part of the old version's */
    LIST(CarriedFunction) functions; /* those that run, the most changed first */
} CarriedDiff;

typedef struct {
    const char *cpu;
    Origin origin;
    const char *assumptions; /* of a replay, in words; NULL for two runs or imports */
    LIST(FunctionDiff) functions;
    const FunctionDiff *total;  /* of two runs only */
    const CarriedDiff *carried; /* of C files only, and NULL without a saved run of them */
    LIST(Skipped) skipped;
    size_t uncompared; /* of those, the files that may have changed unseen */
    LIST(DiffWarning) warnings;
    bool is_withheld; /* for one of those, every verdict is unclear */
    /* Of two runs only: */
    double threshold; /* the least effect on the whole that gets a verdict */
    bool is_steady;
    const char *workload; /* from `diff --run`: the command as the user gave it; or NULL */
    const char *base;     /* likewise: the revision, and the ID of its commit */
    const char *commit;
} Diff;

/* One for each workload of `diff --run`, and otherwise just one. */
typedef LIST(Diff) Diffs;

/* Adds a warning that makes the pair unfit, and returns it. */
DiffWarning *diff_warn(Arena *arena, Diff *diff, const char *kind, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Minor functions do not count. */
size_t diff_count(const Diff *diff, Verdict verdict);
/* The part of the total's effect that lies in no named function. */
double diff_rest(const Diff *diff);
/* The one that comes nearest to failing a gate. */
const Diff *diffs_worst(const Diffs *diffs);
/* It goes by the total, or by every function if there is none. A withheld or slower one never
 * passes. An unclear one, or a file that was not compared, passes only VERDICT_SLOWER. */
bool diff_passes(const Diff *diff, Verdict gate);
/* The JSON that docs/formats.md describes. The caller releases it. */
json_t *diff_to_json(const Diff *diff);
json_t *diffs_to_json(const Diffs *diffs);
