/* The first build at -O2, which shows what the build makes and which flags the project sets. */
#pragma once

#include "tune/tuner.h"

/* Finds the artifacts and the project's flags. Flags that the user's command would lose are
 * appended to every later build. Fails if that cannot be done. */
bool first_build_make(Tuner *tuner, Error *error);
/* Builds with `level`. A failed build is an error. */
bool first_build_level(Tuner *tuner, const char *level, Error *error);

/* Records that the build is left with `flags`. CMake and Meson cache them, and the next tuning must
 * not mistake them for the project's own. */
void first_build_remember(const Tuner *tuner, const char *flags);
