/* Building sets: by the user's command, or where that gives the same program, by a Rebuilder. */
#pragma once

#include "tune/tuner.h"

/* The user's build command for a set, with the kept flags. */
const char *builds_command(Arena *arena, const Tuner *tuner, const char *set);
/* Runs `script` as a build. Sets `*failure` to how it failed, or to NULL. */
bool builds_run_script(Arena *arena, Tuner *tuner, const char *script, const char **failure,
                       Error *error);
/* The same for the user's command with `set`, which counts against --builds. */
bool builds_make(Arena *arena, Tuner *tuner, const char *set, const char **failure, Error *error);
/* The same, but it may leave the user's tree as it is, except for the artifacts. */
bool builds_make_quickly(Arena *arena, Tuner *tuner, const char *set, const char **failure,
                         Error *error);

/* Whether the user's tree lacks only the candidate's stored artifacts to be built with it. */
bool builds_tree_holds(const Tuner *tuner, size_t candidate);

/* Call this just after the user's command has built `level`. It sets up the rebuilder, if that can
 * make the baseline again from the same calls. Where that check would leave cores idle, they build
 * `first`, unless it is NULL. */
bool builds_learn(Tuner *tuner, const char *level, uint64_t baseline, const Selection *first,
                  Error *error);

/* Records what was just built, or the `failure` to build it, as the build of `selection`. */
bool builds_record(Tuner *tuner, const Selection *selection, const char *failure, size_t *candidate,
                   Error *error);

/* Builds those of up to LARGEST_BATCH `selections` whose binaries are neither stored nor known to
 * be bad. A candidate is NONE if the budget ran out first. */
bool builds_provide(Tuner *tuner, const Selection *selections, size_t count, size_t *candidates,
                    Error *error);
