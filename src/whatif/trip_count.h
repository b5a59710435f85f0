/* A loop's trip count, extrapolated from its first iterations, and how to skip the rest. */
#pragma once

#include "code/code.h"
#include "whatif/emulator.h"

enum { MOST_EXITS = 8, SLOTS = GENERAL_REGISTERS + MOST_CELLS };

/* A branch that can leave the loop, and how near it has come. */
typedef struct {
    const CodeBlock *block;
    uint32_t target;    /* outside the loop */
    unsigned condition; /* on which it leaves */
    uint32_t seen;
    uint64_t first_iteration, iteration;
    int64_t first_difference, difference, slope;
    bool is_uneven, is_unknown;
    uint64_t left_origins, right_origins;
    bool starts_indirect;
} LoopExit;

typedef struct {
    uint64_t iteration;
    uint32_t count;
    uint64_t bits[SLOTS];
} Snapshot;

/* Of one run of a loop. Only the two counts need a start. */
typedef struct {
    size_t exit_count, snapshot_count;
    LoopExit exits[MOST_EXITS];
    Snapshot snapshots[2]; /* the later one last */
} LoopProgress;

/* What each register and variable gains in `iterations` iterations. */
typedef struct {
    uint32_t count;
    int64_t gains[SLOTS];
    int64_t iterations[SLOTS];
} InductionSteps;

/* At the start of each iteration, counted from 0. */
void progress_begin_iteration(LoopProgress *progress, const MachineState *state,
                              uint64_t iteration);
const LoopExit *progress_observe(LoopProgress *progress, const CodeBlock *block, uint32_t target,
                                 unsigned condition, const CompareOperands *compared,
                                 bool is_unknown, uint64_t iteration);

/* The steps, as seen at the start of `iteration`, which is at least the third. */
void progress_steps(const LoopProgress *progress, const SyntheticInputs *synthetic,
                    const MachineState *state, uint64_t iteration, InductionSteps *steps);
void steps_apply(const InductionSteps *steps, MachineState *state, uint64_t iterations);

/* The exit that sizes alone will take first, or NULL. */
typedef struct {
    const LoopExit *exit;
    uint64_t iterations; /* in all */
    bool is_exact;       /* and not extrapolated from uneven steps */
} TripEstimate;

TripEstimate progress_estimate(const LoopProgress *progress, const InductionSteps *steps);
/* Whether some exit that rests on no data is being neared. */
bool progress_is_bounded(const LoopProgress *progress);
/* Tells `synthetic` of the inputs that were taken for data, but count this loop's iterations. */
void progress_classify_inputs(const LoopProgress *progress, SyntheticInputs *synthetic);
