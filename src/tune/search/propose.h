/* Choosing the next set to build. */
#pragma once

#include "tune/search/effects.h"

/* The best set so far, with the changes that have the highest expected improvement. Returns false
 * if it finds no set that has not been built. */
bool propose_next(const FlagSpace *space, const History *history, const Effects *effects,
                  Random *random, Selection *next);
