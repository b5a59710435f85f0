/* Whether each function became faster or slower, from two measurements. */
#pragma once

#include "base/error.h"
#include "records/diff.h"

/* Both are runs or imports. Fails if they are of different CPUs or origins. A warning of a kind
 * that is `accepted` does not withhold the verdicts. */
bool run_diff_compare(Arena *arena, const Result *old, const Result *new,
                      const StringList *accepted, Diff *diff, Error *error);
