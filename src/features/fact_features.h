/* Predicted facts as a forecast's input: what they add up to over a line or a function. */
#pragma once

#include "features/likely_replay.h"

/* What some code is like, for each instruction that it runs. The shares come first. */
#define TRAIT_KINDS(X)                                                                             \
    X(RETIRING)                                                                                    \
    X(FRONT_END)                                                                                   \
    X(BAD_SPECULATION)                                                                             \
    X(BACK_END)                                                                                    \
    X(MISPREDICTS)                                                                                 \
    X(L1_MISSES)                                                                                   \
    X(L2_MISSES)                                                                                   \
    X(TAKEN)                                                                                       \
    X(TRIPS)                                                                                       \
    X(FLOAT)                                                                                       \
    X(BYTE_ACCESS)                                                                                 \
    X(FARTHER)                                                                                     \
    X(CALL)                                                                                        \
    X(INDIRECT)

typedef enum {
#define X(name) TRAIT_##name,
    TRAIT_KINDS(X)
#undef X
        TRAIT_COUNT
} Trait;

/* Zeroed is empty. */
typedef struct {
    double instructions; /* in one call of each function that holds them */
    double sums[TRAIT_COUNT];
    LikelyCost replayed;
} FactSums;

/* `scale` weighs the functions that hold the instructions against each other. `replayed` may be
 * NULL. */
void fact_sums_add(FactSums *sums, const PlacedInstruction *instruction,
                   const PredictedInstruction *facts, const LikelyCost *replayed, double scale);
/* Writes TRAIT_COUNT numbers, which are NAN if it is empty. Returns where they end. */
float *fact_sums_traits(float *out, const FactSums *sums);
const char *trait_name(Trait trait);

/* The traits, the part of the whole's slots, the instructions that it runs in a call, and its cost
 * in a replay. */
enum { FACT_FEATURE_COUNT = TRAIT_COUNT + 2 + LIKELY_FEATURE_COUNT };
float *fact_sums_describe(float *out, const FactSums *sums, const FactSums *whole);
const char *fact_feature_name(Arena *arena, size_t index);
