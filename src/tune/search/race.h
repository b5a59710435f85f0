/* Racing: a candidate is timed only as often as it takes to tell it from the best. */
#pragma once

#include "tune/tuner.h"

/* Builds up to LARGEST_BATCH `selections`, and runs each, alternating with the best so far, until
 * it clearly loses or has had its share of runs. A binary that was timed before is not run again. A
 * candidate is NONE if the budget ran out. */
bool race_candidates(Tuner *tuner, const Selection *selections, size_t count, size_t *candidates,
                     Error *error);

/* Runs each of `candidates` that is stored and not dropped, `rounds` times in turn. */
bool race_rounds(Tuner *tuner, const size_t *candidates, size_t count, int rounds, Error *error);

/* Gives more runs to those that might yet be the best. */
bool race_play_off(Tuner *tuner, Error *error);
