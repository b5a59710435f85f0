/* A first guess at which way each branch of the new version goes. */
#pragma once

#include "carry/landmarks.h"

/* Sets the new edges' chances, and the nodes' trust and counterparts. A branch that has a
 * counterpart gets its rate of mispredicts too. */
void branches_guess(Arena *arena, CarryProgram programs[2], const Landmarks *landmarks);
