/* What the code itself says of how large a made-up size can be: a loop does not run off the end of
 * an array, nor shift more bits than a word has. */
#pragma once

#include "whatif/synthetic_inputs.h"
#include "whatif/trace.h"

/* Limits the sizes and loops of `synthetic` that `trace` shows to be impossible. Returns whether
 * there were any, so that the walk must be made again. The trace needs locality_judge. */
bool bounds_learn(const WalkTrace *trace, SyntheticInputs *synthetic);

/* The most bytes that a stream which scatters can reach, or INFINITY. */
double bounds_of_scatter(const SyntheticInputs *synthetic, const Stream *stream);

/* Notes what a shift, which is about to run in `nest`, says of its inputs. */
void bounds_observe(WalkTrace *trace, uint32_t nest, const Op *op, const WalkValue *registers);
