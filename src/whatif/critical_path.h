/* Finds the dependences, through registers or memory, that a loop carries from one iteration to the
 * next. */
#pragma once

#include "pipeline/cpu.h"
#include "whatif/trace.h"

/* Of a loop with none inside. It lives in `arena`, and is empty if too few iterations were seen. */
CriticalPath critical_path_find(Arena *arena, const WalkTrace *trace, uint32_t number,
                                const Cpu *cpu);
