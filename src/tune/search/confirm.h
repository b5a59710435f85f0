/* Checking the winner on workloads that had no part in the search or in any profile. */
#pragma once

#include "records/tuning.h"
#include "tune/tuner.h"

/* The time to reserve for it; 0 if the request has no such workloads. */
double confirm_seconds(const Tuner *tuner);

/* Times `*chosen` beside `level` on them. Unless it is clearly faster there too, and gives the same
 * output, `level` is chosen in its place and the gain is withdrawn. */
bool confirm_winner(Tuner *tuner, size_t level, size_t *chosen, Tuning *tuning, Error *error);
