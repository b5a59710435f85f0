/* Whether the new version of a function is faster, by what-if replay. */
#pragma once

#include "diff/version_pair.h"
#include "records/diff.h"
#include "whatif/assumptions.h"

/* Fills in all but the file, name and line, in `arena`. Appends the names of the assumed values
 * that either version has to `used`. */
void static_diff_compare(Arena *arena, const Assumptions *assumptions, FunctionVersion old,
                         FunctionVersion new, FunctionDiff *diff, StringList *used);
