/* The last word: fresh runs, none of which had a part in choosing the finalist. */
#pragma once

#include "records/tuning.h"
#include "tune/search/trim.h"

/* The time that it needs at least, and the time that it can use. */
double verdict_least_seconds(const Tuner *tuner);
double verdict_full_seconds(const Tuner *tuner);

/* From the speed-ups over the levels and the control, whether there is a gain to claim. */
void verdict_decide(Arena *arena, Tuning *tuning);
/* Fills in the figures of `tuning`, and sets `*chosen` to the candidate to recommend. */
bool verdict_reach(Tuner *tuner, const TrimResult *trimmed, Tuning *tuning, size_t *chosen,
                   Error *error);
