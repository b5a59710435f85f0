#pragma once

#include "whatif/locality.h"

/* Why the version that seems `ratio` times as slow may not be so; or NULL. */
const char *find_unseen_benefit(const Trace *winner, const Trace *loser, double ratio);
