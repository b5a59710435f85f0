#pragma once

#include "whatif/miss_model.h"

/* Why the version that seems `ratio` times as slow may not be so; or NULL. */
const char *find_unseen_benefit(const WalkTrace *winner, const WalkTrace *loser, double ratio);
