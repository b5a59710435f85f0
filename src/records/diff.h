/* Whether each function has become faster. All parts live in the arena of whoever made it. */
#pragma once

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
} DiffSide;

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
} FunctionDiff;

typedef struct {
    const char *kind;    /* as a run's warning has it, or one that only a pair can have */
    const char *message; /* whole sentences */
    bool is_unfit;       /* it withholds every verdict */
} DiffWarning;

typedef struct {
    const char *cpu;
    Origin origin;
    const char *assumptions; /* of a replay, in words; NULL for two runs or imports */
    LIST(FunctionDiff) functions;
    const FunctionDiff *total; /* of two runs only */
    LIST(Skipped) skipped;
    size_t uncompared; /* of those, the files that may have changed unseen */
    LIST(DiffWarning) warnings;
    bool is_withheld; /* for one of those, every verdict is unclear */
} Diff;

/* Adds a warning that makes the pair unfit. */
void diff_warn(Arena *arena, Diff *diff, const char *kind, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Minor functions do not count. */
size_t diff_count(const Diff *diff, Verdict verdict);
/* Whether it has nothing that is slower, or for VERDICT_UNCLEAR nothing unclear either. */
bool diff_passes(const Diff *diff, Verdict gate);
/* The JSON that docs/formats.md describes. The caller releases it. */
json_t *diff_to_json(const Diff *diff);
