/* What some part of a run cost, in whole numbers that add up. */
#pragma once

#include "records/shares.h"
#include "records/traced/columns.h"

#include <stddef.h>

/* The slots are in cycles, which is over the core's width. They are charged to an instruction's
 * cause of delay, and cycles to the next one to retire, so the two agree only over a whole run. */
enum {
    COST_CYCLES = SLOT_KIND_COUNT, /* in user mode */
    COST_KERNEL_CYCLES,
    COST_INSTRUCTIONS,
    COST_KINDS
};

typedef struct {
    int64_t of[COST_KINDS];
} RunCost;

/* Entries of a JsonColumn table, for the member `cost` of a row. */
// clang-format off
#define RUN_COST_COLUMN(Row, key, kind) {key, offsetof(Row, cost.of[kind]), 0, LARGEST_COUNT}
#define RUN_COST_COLUMNS(Row, count_key)                                                           \
    RUN_COST_COLUMN(Row, "cycles", COST_CYCLES),                                                   \
    RUN_COST_COLUMN(Row, "kernel_cycles", COST_KERNEL_CYCLES),                                     \
    RUN_COST_COLUMN(Row, count_key, COST_INSTRUCTIONS),                                            \
    RUN_COST_COLUMN(Row, "retiring", SLOT_RETIRING),                                               \
    RUN_COST_COLUMN(Row, "fetch_latency", SLOT_FETCH_LATENCY),                                     \
    RUN_COST_COLUMN(Row, "fetch_bandwidth", SLOT_FETCH_BANDWIDTH),                                 \
    RUN_COST_COLUMN(Row, "bad_speculation", SLOT_BAD_SPECULATION),                                 \
    RUN_COST_COLUMN(Row, "memory", SLOT_MEMORY),                                                   \
    RUN_COST_COLUMN(Row, "core", SLOT_CORE)
// clang-format on

/* Where level 2 is unknown, the first half of a share has all of it. */
RunCost run_cost_from_shares(const Shares *shares, uint64_t cycles, uint64_t kernel_cycles,
                             uint64_t instructions);
void run_cost_add(RunCost *sum, const RunCost *part);
/* For a reader, so that no sum of its rows can overflow: adds, and is false past LARGEST_COUNT. */
bool run_cost_add_checked(RunCost *sum, const RunCost *part);
/* Its cycles with the kernel's, which is what rankings go by. */
int64_t run_cost_time(const RunCost *cost);
/* The slots of both halves of a share. */
int64_t run_cost_of_share(const RunCost *cost, Share share);
/* False if it has no slots. */
bool run_cost_shares(const RunCost *cost, Shares *shares);
/* Rounds `amount`, with what earlier calls left in `*carry`, so that the results add up. */
int64_t round_with_carry(double amount, double *carry);
