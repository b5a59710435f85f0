/* A way that the run never took starts out closed. If work that ran can now be reached only by such
 * ways, the edit has rerouted it. */
#pragma once

#include "carry/landmarks.h"

/* Before the first fit: opens the exits of loops that would have none. */
void reopen_exits(Arena *arena, CarryProgram *program);
/* After a fit: opens the fewest ways that lead to the busy landmarks that it left idle. Returns
 * whether there were any, so that the counts need another fit. */
bool reopen_ways(Arena *arena, CarryProgram programs[2], const Landmarks *landmarks);
