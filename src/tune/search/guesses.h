/* The sets that are tried before any model of their effects: the big levers, what a saved run's
 * findings suggest, and the advisor's sets. */
#pragma once

#include "tune/search/search.h"

bool guesses_try(Tuner *tuner, Error *error);

/* The levers and the advisor's sets, each on plain -O3. */
Selections guesses_without_timing(Tuner *tuner);
