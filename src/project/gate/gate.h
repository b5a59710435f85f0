/* `diff --run`: builds a revision and the working tree, each in a copy, and compares their steady
 * runs. It changes the process's folder and standard streams for a while, so nothing else may be at
 * work. Call it once. */
#pragma once

#include "diff/runs/run_diff.h"
#include "profile/request.h"

typedef struct {
    const char *revision;
    const char *build;      /* for the shell; or NULL */
    StringList workloads;   /* likewise */
    const char *ignored;    /* a pattern for the lines of output that may differ; or NULL */
    MeasureRequest measure; /* but for its program */
    RunDiffTerms terms;
    bool skips_cache, verbose;
} GateRequest;

typedef struct {
    Diffs diffs;
    Result *old, *new; /* one for each of those. Their source files are the working tree's */
} GateResult;

/* It all lives in `arena`. Whatever would withhold a verdict is an error. */
bool gate_run(Arena *arena, const GateRequest *request, GateResult *result, Error *error);
