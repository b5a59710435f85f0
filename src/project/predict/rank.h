/* The order of a forecast's functions. */
#pragma once

#include "records/result.h"

/* Those that a saved measurement has come first, by their part of it. The others follow by their
 * estimated cost. Equals keep their order. */
void rank_by_cost(Arena *arena, Result *forecast);
/* Those with the costliest finding come first. Equals keep their order. */
void rank_by_findings(Arena *arena, Result *explanation);
