/* What a pair's driver gives to the harness, and a generator for its data. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

/* Makes the data, once. */
void prepare(void);
/* Does the work that is timed, in 2 to 50 ms. Both versions return the same, to about 4 digits. */
double run(void);

/* Uniform in [0, bound). */
uint32_t draw(uint32_t bound);
