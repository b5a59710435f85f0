/* A run counts its blocks exactly, but only samples its branches. */
#pragma once

#include "carry/program.h"

/* Sets the chances of the edges, from the nodes' counts. Where those leave a choice, `taken`
 * guides it: for each node, the fraction of its sampled executions that jumped. */
void edge_counts_infer(Arena *arena, CarryProgram *program, const double *taken);
