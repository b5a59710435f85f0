/* What all of a program's calls pass to each of its functions. */
#pragma once

#include "features/program/program_graph.h"

/* One for each of the graph's functions, in `arena`: the largest number or block that any caller
 * passes in each register. It is unknown if some caller's is, or if not every caller can be seen.
 * `is_closed` if no code outside the graph calls its exported functions by name. */
const PassedValues *program_arguments_solve(Arena *arena, const ProgramGraph *graph,
                                            bool is_closed);
