/* Tells whether a function ran the same machine code in two runs. */
#pragma once

#include "profile/profile.h"

/* For each of the profile's functions, in `arena`, a hash of the instructions that it often ran; 0
 * if it ran none. Their order does not count, nor where they and their data lie. Results store it,
 * so its definition never changes. */
uint64_t *hot_code_hashes(Arena *arena, const Profile *profile);
