/* Adapting a trained advisor to a team's programs and CPU. */
#pragma once

#include "flags/advisor.h"
#include "flags/tuning_dataset.h"

/* Speed-ups over -O2 under safe flags, as geometric means. Each program is advised by a model that
 * was adapted without it. */
typedef struct {
    size_t small, large;  /* numbers of programs */
    double before, after; /* NAN with only one program */
    double best;          /* with the fastest of the advisor's sets for each program */
} Adaptation;

/* Fails if there are no programs, or if they were timed on several CPUs or compilers. */
bool advisor_fine_tune(Arena *arena, const Advisor *base, const TuningDataset *dataset,
                       Advisor *adapted, Adaptation *adaptation, Error *error);
