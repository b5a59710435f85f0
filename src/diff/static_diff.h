/* Whether the new version of a function is faster: by what-if replay, or from two measurements. */
#pragma once

#include "explain/explain.h"
#include "records/diff.h"

typedef struct {
    Code *code;
    const CfgFunction *function;
} FunctionVersion;

/* Fills in all but the file, name and line, in `arena`. Appends the names of the premises' values
 * that either version has to `used`. */
void static_diff_compare(Arena *arena, const Assumptions *assumptions, FunctionVersion old,
                         FunctionVersion new, FunctionDiff *diff, StringList *used);

/* Both are runs or imports. Fails if they are of different CPUs or origins. A warning of a kind
 * that is `accepted` does not withhold the verdicts. */
bool run_diff_compare(Arena *arena, const Result *old, const Result *new,
                      const StringList *accepted, Diff *diff, Error *error);
