/* The kernel's part of a counted run, which is not broken down. */
#pragma once

#include "records/result.h"

/* In `arena`; NULL if both are 0. */
const SystemTime *system_time_create(Arena *arena, double system_seconds, double user_seconds);
/* Adds a warning, in `arena`, if the kernel's part of the run is the larger one. */
void system_time_review(Arena *arena, Result *result);
