/* The start of a tuning: learning what the user's commands make and do, and resuming the
 * journal. */
#pragma once

#include "tune/tuner.h"

/* The journal and the runner must be open. Afterwards -O2 and -O3 are built, and -O2 is timed. */
bool tuner_start(Tuner *tuner, Error *error);
