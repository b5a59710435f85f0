/* Lists the instructions of a traced run's hot functions, for its result. */
#pragma once

#include "facts/observed.h"
#include "records/traced/assembly.h"

/* The run's profile must have been extrapolated. The listing lives in `arena`. */
const Assembly *disassemble_run(Arena *arena, const ObservedRun *run);
