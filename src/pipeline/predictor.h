/* Branch prediction: directions, targets and returns. */
#pragma once

#include "pipeline/cache.h"

typedef enum {
    BRANCH_NONE,
    BRANCH_CONDITIONAL,
    BRANCH_JUMP,
    BRANCH_CALL,
    BRANCH_INDIRECT_JUMP,
    BRANCH_INDIRECT_CALL,
    BRANCH_RETURN,
} BranchKind;

typedef enum {
    PREDICTED,
    PREDICTED_LATE,   /* only by history, or by the target buffer's second level */
    FOUND_BY_DECODER, /* taken, but missing from the target buffer */
    MISPREDICTED,
} BranchOutcome;

typedef struct {
    uint16_t tag;
    int8_t counter; /* taken if not negative */
    uint8_t useful;
} DirectionEntry;

typedef struct {
    uint32_t tag, target;
    bool confident;
} TargetEntry;

enum { TARGET_TABLES = 4 };

typedef struct {
    BranchTable table;
    bool *was_taken;
    int8_t *counters;
    int8_t *quick_counters; /* the first guess; unlike `counters`, they learn from every branch */
    DirectionEntry *directions[HISTORY_TABLES];
    TargetEntry *targets[TARGET_TABLES];
    Cache target_buffer, near_targets;

    bool overruled; /* the last branch needed its history */

    uint64_t path[MAX_HISTORY + 1]; /* a ring with a hash of each taken branch */
    uint32_t path_end;
    uint64_t history[HISTORY_TABLES];       /* a rolling hash of each length of the path */
    uint64_t oldest_weight[HISTORY_TABLES]; /* of the branch that leaves that hash */

    uint64_t returns[MAX_RETURN_STACK];
    uint32_t return_top, return_count;
} Predictor;

void predictor_init(Predictor *predictor, Arena *arena, const BranchTable *table);

/* Predicts the branch that ends just before `fall_through`, and learns that `next` came next. */
BranchOutcome predictor_resolve(Predictor *predictor, BranchKind kind, uint64_t fall_through,
                                uint64_t next);
