/* A replay's cost, by function and by line. */
#pragma once

#include "explain/explain.h"

/* Sets the explanation's `own` and `inlined`, in `arena`. In each, what is inlined there counts for
 * the line that calls it. What is really called counts for the shares of `own`, and for no line. */
void function_costs_find(Arena *arena, const FunctionAnalysis *analysis, const ReplayCost *cost,
                         Explanation *explanation);
