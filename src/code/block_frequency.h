/* How often each block of a program is likely to run, from its graph alone. */
#pragma once

#include "binary/cfg.h"

typedef struct {
    double calls;   /* of the function, in one run of the program */
    double *blocks; /* runs of each, in one run of the program */
    double *trips;  /* of each loop; 0 where the code does not say */
} Frequencies;

/* One for each function, in `arena`. */
const Frequencies *block_frequency_estimate(Arena *arena, const Image *image, const Cfg *cfg);
