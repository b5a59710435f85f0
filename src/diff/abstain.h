/* The reasons for which a comparison by replay gives no verdict. A verdict must hold whichever way
 * the data goes, and must not depend on what the replay cannot see. */
#pragma once

#include "diff/version_pair.h"

#define ABSTAIN_UNKNOWN_PARAMETERS "the compiler did not describe its parameters"

/* Why the speed-up in `cases`, from version_pair_replay, cannot be trusted; or NULL. It may replay
 * the pair again, with other options. The text is static or in `arena`. */
const char *abstain_reason(Arena *arena, VersionPair *pair, const Scenario cases[2],
                           double best_case_speedup);

/* Whether `other` is clearly on the other side of 1 from `speedup`. */
bool speedup_is_reversed(double speedup, double other);
