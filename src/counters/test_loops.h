/* Four loops that each give most of their slots to one share, on any x86-64 core. Each takes about
 * half a million cycles. On another architecture they do nothing. */
#pragma once

#include "records/shares.h"

#include <stdint.h>

enum {
    RETIRING_LOOP_INSTRUCTIONS = 1500000,
    BACK_END_LOOP_CYCLES = 480000, /* the least that it can take */
};

/* Give each call another `seed`, or a branch predictor may learn the random branches. */
void counter_test_loop_run(Share share, uint64_t seed);
