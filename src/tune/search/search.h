/* The search: guesses first, and then whatever the model of effects expects most from. */
#pragma once

#include "tune/search/effects.h"
#include "tune/tuner.h"

typedef LIST(Selection) Selections;

/* Builds and races them in order, as far as the budget has room. A set that has been timed is
 * passed over. */
bool search_try(Tuner *tuner, const Selections *selections, Error *error);

bool search_run(Tuner *tuner, Effects *effects, Error *error);
