/* From the costs of both versions to a verdict. */
#pragma once

#include "carry/doubts.h"
#include "records/diff.h"

/* Fills in all but the run's CPU and command, in `arena`. */
void judge_carried(Arena *arena, Arena *scratch, Carried *carried, CarriedDiff *diff);
