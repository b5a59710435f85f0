/* The final comparison. Its runs are fresh, so they had no part in choosing the finalist. */
#pragma once

#include "records/tuning.h"
#include "tune/search/trim.h"

/* The least time that the comparison needs, and the most that it can use. */
double verdict_least_seconds(const Tuner *tuner);
double verdict_full_seconds(const Tuner *tuner);

/* Decides from the speed-ups over -O2 and -O3, and from the control, whether to claim a gain. */
void verdict_decide(Arena *arena, Tuning *tuning);
/* Fills in the figures of `tuning`, and sets `*chosen` to the candidate to recommend, and
 * `*level` to that of the faster level. */
bool verdict_reach(Tuner *tuner, const TrimResult *trimmed, Tuning *tuning, size_t *chosen,
                   size_t *level, Error *error);
