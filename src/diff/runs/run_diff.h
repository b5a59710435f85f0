/* Whether a program became faster or slower, and why, from two measurements. */
#pragma once

#include "base/error.h"
#include "records/diff.h"

typedef struct {
    double threshold;    /* as a Diff has it */
    StringList accepted; /* the kinds of warning that do not withhold the verdicts */
} RunDiffTerms;

/* Both are runs or imports. Fails if they are of different CPUs or origins. The diff points into
 * them. */
bool run_diff_compare(Arena *arena, const Result *old, const Result *new, const RunDiffTerms *terms,
                      Diff *diff, Error *error);
