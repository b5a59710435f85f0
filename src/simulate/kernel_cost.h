/* What the kernel takes for a system call or for page faults, by a CPU's table. */
#pragma once

#include "pipeline/simulator.h"
#include "simulate/trace_format.h"

/* Returns the cycles. The lines that the kernel has filled go into the simulator's caches. */
double kernel_cost(const Cpu *cpu, Simulator *simulator, const MessageKernel *work);
void kernel_change_pages(Simulator *simulator, const MessagePages *pages);
