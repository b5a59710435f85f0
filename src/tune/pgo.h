/* Profile-guided builds. Sets that agree on the flags that affect a profile share one profile. */
#pragma once

#include "tune/tuner.h"

bool pgo_is_used(const FlagSpace *space, const Selection *selection);

/* Makes the profile that `selection` needs, if any, unless it exists. Sets `*failure` if it
 * cannot. */
bool pgo_provide_profile(Arena *arena, Tuner *tuner, const Selection *selection,
                         const char **failure, Error *error);

/* The flags to give the compiler. `folder` holds the profile, or is NULL for the tuner's own. */
const char *pgo_flags(Arena *arena, const Tuner *tuner, const Selection *selection,
                      const char *folder);
/* The shell commands that make the profile from scratch, and then build with it. */
StringList pgo_steps(Arena *arena, const Tuner *tuner, const Selection *selection);
