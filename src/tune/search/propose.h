/* Choosing the next set to build. */
#pragma once

#include "tune/search/effects.h"

/* The best set so far, with the changes that promise the most improvement on it. Returns false if
 * every set that it can think of has been built. */
bool propose_next(const FlagSpace *space, const History *history, const Effects *effects,
                  Random *random, Selection *next);
