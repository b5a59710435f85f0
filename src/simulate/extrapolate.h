/* Turns a simulated run's profile into functions and lines. */
#pragma once

#include "profile/profile.h"
#include "records/result.h"

/* Adds the functions to `result`, by falling cycles, and returns their total. A function with no
 * window in it or in its callees counts in the total alone, and is listed as skipped unless it was
 * very brief. */
RunTotal extrapolate_profile(Arena *arena, Profile *profile, int issue_width, Result *result);
