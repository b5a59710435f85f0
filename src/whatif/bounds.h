/* What the code itself says of how large a synthetic size can be: a loop does not run off the end
 * of an array, nor shift more bits than a word has. */
#pragma once

#include "whatif/synthetic_inputs.h"
#include "whatif/trace.h"

/* Limits the sizes and loops of `synthetic` that `trace` shows to be impossible. Returns whether
 * there were any, so that the walk must be made again. The trace needs miss_model_apply. */
bool bounds_learn(const WalkTrace *trace, SyntheticInputs *synthetic);

/* The most bytes that an access which scatters can reach, or INFINITY. */
double bounds_of_scatter(const WalkTrace *trace, const SyntheticInputs *synthetic,
                         const AccessFacts *access);

/* Notes what a shift, which is about to run in `loop`, says of its inputs. */
void bounds_observe(WalkTrace *trace, uint32_t loop, const Op *op, const WalkValue *registers);
