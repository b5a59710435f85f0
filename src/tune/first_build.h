/* The first build at -O2, which tells what the build makes and which flags the project has itself.
 */
#pragma once

#include "tune/tuner.h"

/* Finds the products and the project's flags. Those that the user's command would lose are kept
 * from then on; it fails if that cannot be done. */
bool first_build_make(Tuner *tuner, Error *error);
/* Builds with `level`, and fails if that does. */
bool first_build_level(Tuner *tuner, const char *level, Error *error);

/* Notes that the build is left with `flags`. CMake and Meson remember them, and the next tuning
 * must not take them for the project's. */
void first_build_remember(const Tuner *tuner, const char *flags);
