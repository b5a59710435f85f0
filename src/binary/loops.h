/* Dominators and natural loops. */
#pragma once

#include "binary/cfg.h"

/* Sets each block's `dominator`, `loop` and loop depth, and lists the loops in `arena`, outer ones
 * first. A cycle with two ways in is no natural loop. Fails if that would take far longer than
 * any real function does. */
bool loops_find(Arena *arena, Arena *scratch, CfgFunction *function);
