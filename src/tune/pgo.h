/* Profile-guided builds. One profile serves every set that agrees on the flags that shape it. */
#pragma once

#include "tune/tuner.h"

bool pgo_is_used(const FlagSpace *space, const Selection *selection);

/* Makes the profile that `selection` needs, if any, unless it is at hand. Sets `*failure` if that
 * cannot be done. */
bool pgo_provide_profile(Arena *arena, Tuner *tuner, const Selection *selection,
                         const char **failure, Error *error);

/* Its flags as a compiler takes them. `folder` holds the profile, or is NULL for our own. */
const char *pgo_flags(Arena *arena, const Tuner *tuner, const Selection *selection,
                      const char *folder);
/* The shell commands that make its profile afresh, and then build with it. */
StringList pgo_steps(Arena *arena, const Tuner *tuner, const Selection *selection);
