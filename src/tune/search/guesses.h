/* The sets that are tried before any model of their effects: the big levers, what a saved run's
 * findings suggest, and the advisor's sets. */
#pragma once

#include "tune/tuner.h"

bool guesses_try(Tuner *tuner, Error *error);
