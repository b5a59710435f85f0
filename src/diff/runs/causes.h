/* Why each function that matters differs between two runs: the cause in words, its lines and
 * findings. */
#pragma once

#include "diff/runs/effects.h"

/* The diff has a function for each pair, in the same order. This also names the edited ones that
 * help to explain it, though their own cycles did not change. */
void change_causes_find(Arena *arena, const RunPair *runs, const FunctionPairs *pairs, Diff *diff);
