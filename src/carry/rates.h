/* The new version's cache misses and mispredicts, and the cost of what it calls elsewhere. */
#pragma once

#include "carry/landmarks.h"

/* Both versions have their counts. */
void rates_carry(Arena *arena, CarryProgram programs[2], const Landmarks *landmarks);

/* The rate at which always guessing its likeliest way would fail. */
double node_surprise(const CarryProgram *program, const CarryNode *node);
