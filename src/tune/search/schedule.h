/* The deadlines of a tuning's stages. They are worked out backwards from the end of the budget, and
 * move with the time that the best set takes to build. */
#pragma once

#include "tune/tuner.h"

/* Fails if the budget is too short even to confirm a result. */
bool schedule_check(const Tuner *tuner, Error *error);

/* Each sets the budget's deadline. */
void schedule_search(Tuner *tuner);
void schedule_verdict(Tuner *tuner, size_t finalist);
void schedule_confirmation(Tuner *tuner, size_t finalist);
