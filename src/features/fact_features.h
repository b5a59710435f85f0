/* Predicted facts as a forecast's input: what they add up to over a line or a function. */
#pragma once

#include "facts/predicted.h"
#include "features/instructions.h"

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
} FactSums;

/* `scale` weighs the functions that hold the instructions against each other. */
void fact_sums_add(FactSums *sums, const PlacedInstruction *instruction,
                   const PredictedInstruction *facts, double scale);
/* Writes TRAIT_COUNT numbers, which are NAN if it is empty. Returns where they end. */
float *fact_sums_traits(float *out, const FactSums *sums);
const char *trait_name(Trait trait);

/* The traits, then the part of the whole's slots, and the instructions that it runs in a call. */
enum { FACT_FEATURE_COUNT = TRAIT_COUNT + 2 };
float *fact_sums_describe(float *out, const FactSums *sums, const FactSums *whole);
const char *fact_feature_name(size_t index);
