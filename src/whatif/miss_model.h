/* Which cache each access of a trace finds its data in. A sample is far too short to fill a cache,
 * so this is worked out from strides and trip counts. */
#pragma once

#include "pipeline/cpu.h"
#include "whatif/synthetic_inputs.h"
#include "whatif/trace.h"

/* Sets each access's strides, misses and prefetching, and its footprint in a call. */
void miss_model_apply(WalkTrace *trace, const SyntheticInputs *synthetic, const Cpu *cpu);
/* Sets its other footprints and its range, after that. */
void miss_model_add_footprints(WalkTrace *trace, const SyntheticInputs *synthetic);
