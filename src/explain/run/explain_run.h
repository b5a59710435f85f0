/* From a traced run's profile to its facts and findings. */
#pragma once

#include "profile/profile.h"
#include "records/result.h"

/* Adds them, in `arena`, to `result`, which has been made from `profile`. The profile has kept
 * windows. */
void explain_run(Arena *arena, Profile *profile, const Cpu *cpu, Result *result);
