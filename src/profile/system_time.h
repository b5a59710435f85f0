/* The kernel's part of a run, which neither backend breaks down. */
#pragma once

#include "records/result.h"

/* The clock rate that is assumed for a traced run, since no CPU table has one. */
#define NOMINAL_HERTZ 3e9

/* The CPU time that `count` page faults take on this machine. */
double system_time_of_faults(uint64_t count);
/* In `arena`; NULL if both are 0. */
const SystemTime *system_time_create(Arena *arena, double system_seconds, double user_seconds);
/* Adds a warning, in `arena`, if the kernel's part of the run is the larger one. */
void system_time_review(Arena *arena, Result *result);
