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
    double cycles; /* of one call on hostile terms, or of the run; NAN if unknown */
} DiffSide;

typedef struct {
    const char *file, *name;
    int line; /* in the new version, or else in the old one; 0 if unknown */
    DiffSide before, after;
    Verdict verdict;
    double speedup, friendly_speedup; /* NAN if unknown */
    const char *reason;               /* why it is unclear, or NULL */
    const char *warning;              /* or NULL */
    const char *assumes;              /* or NULL */
} FunctionDiff;

typedef struct {
    const char *cpu;
    Origin origin;
    const char *terms; /* of a replay, in words; NULL for two runs or imports */
    LIST(FunctionDiff) functions;
    const FunctionDiff *total; /* of two runs only */
    LIST(Skipped) skipped;
} Diff;

size_t diff_count(const Diff *diff, Verdict verdict);
/* The JSON that docs/formats.md describes. The caller releases it. */
json_t *diff_to_json(const Diff *diff);
