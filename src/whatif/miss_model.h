/* Which cache each access of a trace finds its data in. A sample is far too short to fill a cache,
 * so this is worked out from how addresses move and how often loops go round. */
#pragma once

#include "pipeline/cpu.h"
#include "whatif/synthetic_inputs.h"
#include "whatif/trace.h"

enum { CACHE_LEVELS = 3, TLB_LEVELS = 2, LONGEST_SEARCH = 64 /* rounds */ };

/* Fills in the last part of each stream. */
void locality_judge(WalkTrace *trace, const SyntheticInputs *synthetic, const Cpu *cpu);

uint32_t stream_depth(const WalkTrace *trace, const Stream *stream);
/* The innermost loop in which its address moves, by its depth; or 0. */
uint32_t stream_moving_depth(const WalkTrace *trace, const Stream *stream);
/* Whether it comes to lines that another access of the same round has already touched. */
bool stream_follows(const Stream *stream);
/* The bytes over which it ranges in a call. */
double stream_range(const WalkTrace *trace, const SyntheticInputs *synthetic, const Stream *stream);
/* How much of its step is used by all accesses of its loop to its region. */
double stream_share(const WalkTrace *trace, const Stream *stream);
/* The bytes of all the lines that it touches in one run of the loop at `depth`. */
double stream_bytes(const WalkTrace *trace, const SyntheticInputs *synthetic, const Stream *stream,
                    uint32_t depth);
