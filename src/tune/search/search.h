/* The search: the advisor's guesses first, and then what the model of effects proposes. */
#pragma once

#include "tune/search/effects.h"
#include "tune/tuner.h"

/* Goes on until what is left before the deadline is needed to cut the best set down. */
bool search_run(Tuner *tuner, Effects *effects, Error *error);
