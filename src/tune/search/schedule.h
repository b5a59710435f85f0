/* The deadlines of a tuning's stages. They are worked out backwards from the end of the budget, and
 * move with the time that the best set takes to build. */
#pragma once

#include "tune/tuner.h"

/* These builds gain the most, so trimming and a longer verdict take no time from them. */
enum { OPENING_BUILDS = 6 };

/* Fails if the budget is too short even to confirm a result. */
bool schedule_check(const Tuner *tuner, Error *error);

/* Whether there is still time to prove a finalist, and to build it by the user's command. */
bool schedule_affords(const Tuner *tuner, size_t finalist);

/* Each sets the budget's deadline. What the search has begun may take the verdict's optional
 * rounds. */
void schedule_search(Tuner *tuner);
void schedule_race(Tuner *tuner);
void schedule_verdict(Tuner *tuner, size_t finalist);
void schedule_confirmation(Tuner *tuner, size_t finalist);
