/* What each node costs, from paths that are drawn by the edges' chances and replayed on the timing
 * model with the carried rates. */
#pragma once

#include "carry/program.h"
#include "pipeline/simulator.h"

/* Sets the nodes' cycles. */
void sampling_cost_nodes(const Cpu *cpu, CarryProgram *program);
