/* Which words of two versions stand for each other. */
#pragma once

#include "carry/program.h"

/* Fills in every word. The old version's bodies must know whether they have run. */
void kinship_find(Arena *arena, CarryProgram programs[2]);
