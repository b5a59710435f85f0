/* Checks that two runs did the same work, so that their cycles can be compared. */
#pragma once

#include "records/diff.h"

/* Adds to the diff each run's own warnings, and one for each way in which they are unlike. */
void same_work_check(Arena *arena, const Result *old, const Result *new, Diff *diff);

/* Whether the same code ran in both, wherever it lay. False if that is not known. */
bool runs_share_code(const Result *old, const Result *new);
