/* The start of a tuning: it learns what the user's commands make and do, and takes up the journal.
 */
#pragma once

#include "tune/tuner.h"

/* Needs the journal and the runner open. Afterwards both levels are built, and -O2 is timed. */
bool tuner_start(Tuner *tuner, Error *error);
