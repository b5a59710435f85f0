/* The search: first the advisor's sets, and then what the model of effects proposes. */
#pragma once

#include "tune/search/effects.h"
#include "tune/tuner.h"

/* Searches until the time that is left before the deadline is needed for trimming. */
bool search_run(Tuner *tuner, Effects *effects, Error *error);
