/* The sets that are tried before any model of their effects: the big levers, what a saved run's
 * findings suggest, and the advisor's sets or an application's openings. */
#pragma once

#include "tune/search/search.h"

bool guesses_try(Tuner *tuner, Error *error);

/* The set that it would try first, if no lever or finding came before. */
Selection guesses_first(Tuner *tuner);

/* The levers and the advisor's sets, each on plain -O3. */
Selections guesses_without_timing(Tuner *tuner);
