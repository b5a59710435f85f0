/* What a tuning adds to a team's dataset. */
#pragma once

#include "flags/experience.h"
#include "tune/tuner.h"

typedef struct {
    Experience experience;
    LIST(size_t) candidates; /* of its advised sets */
} Lessons;

/* Builds and times each of the advisor's sets that the user allows, as far as the budget goes. */
bool lessons_gather(Tuner *tuner, Lessons *lessons, Error *error);
/* Adds their times and all the others to the dataset. */
bool lessons_save(Tuner *tuner, Lessons *lessons, Error *error);
