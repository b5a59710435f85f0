/* Checking and timing the executables of one program. */
#pragma once

#include "corpus/sweep.h"
#include "corpus/sweep_build.h"

/* `built` has an entry for each of `sets`. Fills in `sweep`, except its provenance. Fails if the
 * baseline cannot be built or run, or if its own output varies. */
bool sweep_time(CorpusJob *job, const SweepSettings *settings, const StringList *sets,
                const SweepBuild *built, Sweep *sweep, Error *error);
