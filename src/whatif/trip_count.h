/* How many rounds a loop has left, told from a few of them, and how to leave those out. */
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
    uint64_t first_round, round;
    int64_t first_difference, difference, slope;
    bool is_uneven, is_unsure;
    uint64_t left_origins, right_origins;
    bool starts_far;
} Exit;

typedef struct {
    uint64_t round;
    uint32_t count;
    uint64_t bits[SLOTS];
} Snapshot;

/* Of one run of a loop. Only the two counts need a start. */
typedef struct {
    size_t exit_count, snapshot_count;
    Exit exits[MOST_EXITS];
    Snapshot snapshots[2]; /* the later one last */
} Progress;

/* What each register and variable gains in `rounds` rounds. */
typedef struct {
    uint32_t count;
    int64_t gains[SLOTS];
    int64_t rounds[SLOTS];
} Pace;

/* At the start of each round, counted from 0. */
void progress_begin_round(Progress *progress, const State *state, uint64_t round);
const Exit *progress_observe(Progress *progress, const CodeBlock *block, uint32_t target,
                             unsigned condition, const Compared *compared, bool is_unsure,
                             uint64_t round);

/* The pace at the start of `round`, which is at least the third. */
void progress_pace(const Progress *progress, const SyntheticInputs *synthetic, const State *state,
                   uint64_t round, Pace *pace);
void pace_apply(const Pace *pace, State *state, uint64_t rounds);

/* The exit that sizes alone will take first, or NULL. */
typedef struct {
    const Exit *exit;
    uint64_t rounds; /* in all */
    bool is_exact;   /* and not judged from an uneven start */
} Ending;

Ending progress_ending(const Progress *progress, const Pace *pace);
/* Whether some exit that rests on no data is being neared. */
bool progress_is_bounded(const Progress *progress);
/* Tells `synthetic` of the inputs that were taken for data, but count this loop's rounds. */
void progress_teach(const Progress *progress, SyntheticInputs *synthetic);
