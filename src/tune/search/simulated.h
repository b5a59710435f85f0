/* Choosing among a few sets by their simulated cycles, which needs no quiet machine. */
#pragma once

#include "records/tuning.h"
#include "tune/tuner.h"

/* Each set is checked by a real run first. `*chosen` is a candidate. */
bool simulated_choose(Tuner *tuner, Tuning *tuning, size_t *chosen, Error *error);
