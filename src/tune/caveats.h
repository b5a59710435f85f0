/* The warnings and notes that go with a tuning's result. */
#pragma once

#include "records/tuning.h"
#include "tune/tuner.h"

/* Call this after the verdict. `flags` are those of the chosen set. */
void caveats_add(Tuner *tuner, const char *flags, Tuning *tuning);
