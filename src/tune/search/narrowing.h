/* Whether the search compiles only the hot files. */
#pragma once

#include "tune/tuner.h"

/* Needs the tuner's rebuilder. It finds the hot files only if the time to the deadline could repay
 * that. */
bool narrowing_choose(Tuner *tuner, Error *error);
