/* A what-if replay as a forecast's input: what each instruction cost in the worst case and in the
 * best case, and why. */
#pragma once

#include "features/instructions.h"
#include "whatif/whatif.h"

/* Events that are counted for each instruction. */
#define REPLAY_EVENT_KINDS(X)                                                                      \
    X(MISSES_L1)                                                                                   \
    X(MISSES_L3)                                                                                   \
    X(PREFETCHED)                                                                                  \
    X(STAYS)                                                                                       \
    X(WALKS)                                                                                       \
    X(STRIDES)                                                                                     \
    X(SCATTERS)                                                                                    \
    X(MISPREDICTS)                                                                                 \
    X(IN_COUNTED_LOOP)                                                                             \
    X(IN_LONG_LOOP)                                                                                \
    X(IN_SHORT_LOOP)

typedef enum {
#define X(name) REPLAY_EVENT_##name,
    REPLAY_EVENT_KINDS(X)
#undef X
        REPLAY_EVENT_COUNT
} ReplayEvent;

enum { CASE_WORST, CASE_BEST, CASE_COUNT };

/* In one call. Zeroed is empty. */
typedef struct {
    double instructions;
    double slots[CASE_COUNT][SLOT_KIND_COUNT];
    double events[REPLAY_EVENT_COUNT];
} ReplayCounts;

typedef struct {
    const PlacedInstruction *instruction;
    ReplayCounts counts;
} InstructionCounts;

/* Empty if the function cannot be replayed. */
typedef struct {
    LIST(InstructionCounts) instructions; /* also in what it calls */
    ReplayCounts whole;
} ReplayFeatures;

ReplayFeatures replay_features_compute(Arena *arena, const PlacedInstructions *instructions,
                                       const Cpu *cpu, uint32_t host);

void replay_counts_add(ReplayCounts *counts, const ReplayCounts *other);

/* For each case: the four shares, the part of the whole's slots, and the slots per instruction.
 * Then come the part of the whole's instructions, and the rate of each event. */
enum { REPLAY_FEATURE_COUNT = CASE_COUNT * (SHARE_COUNT + 2) + 1 + REPLAY_EVENT_COUNT };

/* Writes REPLAY_FEATURE_COUNT numbers, which are NAN where unknown. Returns where they end. */
float *replay_counts_describe(float *out, const ReplayCounts *counts, const ReplayCounts *whole);
/* Model files depend on these names, which call the worst case hostile and the best friendly. */
const char *replay_feature_name(Arena *arena, size_t index);
