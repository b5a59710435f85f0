/* What a user should know beside a tuning's result. */
#pragma once

#include "records/tuning.h"
#include "tune/tuner.h"

/* Adds the warnings and the notes, once the verdict is in. `flags` are those of the chosen set. */
void caveats_add(Tuner *tuner, const char *flags, Tuning *tuning);
