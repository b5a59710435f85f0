/* A function replayed on the timing model under its predicted facts, as a forecast's input. */
#pragma once

#include "facts/predicted.h"
#include "features/instructions.h"
#include "pipeline/simulator.h"

/* Both go the likely ways. In the second, nothing is mispredicted and nothing misses. */
enum { LIKELY_AS_PREDICTED, LIKELY_AT_BEST, LIKELY_CASES };

/* Of one instruction, for each execution; or their weighted sum. Zeroed is empty. */
typedef struct {
    double weight;
    double slots[LIKELY_CASES][SLOT_KIND_COUNT];
} LikelyCost;

/* One for each of the host's instructions, in `arena`, with a weight of 1 if a walk reached it. */
const LikelyCost *likely_replay(Arena *arena, const PlacedInstructions *instructions,
                                const PredictedFacts *facts, const Cpu *cpu, uint32_t host);

void likely_cost_add(LikelyCost *sum, const LikelyCost *cost, double weight);

/* For each case: each kind's part of the slots, and the slots for an instruction. */
enum { LIKELY_FEATURE_COUNT = LIKELY_CASES * (SLOT_KIND_COUNT + 1) };

/* Writes LIKELY_FEATURE_COUNT numbers, which are NAN if it is empty. Returns where they end. */
float *likely_cost_describe(float *out, const LikelyCost *cost);
const char *likely_feature_name(Arena *arena, size_t index);
