/* Choosing the next set to build. */
#pragma once

#include "tune/search/effects.h"

/* Fills `batch` with up to `most` sets that have not been built, and returns their number. Each is
 * `start` with the changes that have the highest expected improvement, less those of the sets
 * before it. */
size_t propose_next(const FlagSpace *space, const History *history, const Effects *effects,
                    const Selection *start, Random *random, Selection *batch, size_t most);
