/* Each function's part of the run, in both versions. */
#pragma once

#include "carry/doubts.h"
#include "records/diff.h"

/* Fills in the diff's functions, in `arena`. */
void parts_list(Arena *arena, Arena *scratch, const Carried *carried, CarriedDiff *diff);
