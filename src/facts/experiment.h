/* Asking what a loop costs, and what it would cost with one cause of stalls taken away. */
#pragma once

#include "facts/facts.h"

/* What is taken away. Zeroed is nothing. */
typedef struct {
    /* Changes `fixed`, a copy of `access`, to how it would behave after the fix. */
    void (*fix_access)(const void *context, const AccessFacts *access, AccessFacts *fixed);
    bool (*predicts_branch)(const void *context, const BranchFacts *branch);
    const void *context;
    uint32_t predicted_exit; /* a loop whose exit is never mispredicted, or 0 */
    bool divisions;          /* become multiplications */
    bool float_latency;      /* shrinks to a cycle */
    bool forwarding;         /* no load waits for a store */
    bool decoding;           /* any loop fits the micro-op cache */
} Idealization;

typedef struct {
    uint32_t loop;     /* only this is timed; 0 for the whole function */
    bool is_best_case; /* all data is in L1, and every branch is predicted */
    Idealization ideal;
} Experiment;

/* Whatever can time the code that a record of facts is about. Cycles are for one call. */
typedef struct {
    /* Of a loop, with those inside it, while the whole function runs. */
    double (*loop_cycles)(void *context, uint32_t loop, bool is_best_case);
    /* Of the experiment's loop on its own. */
    double (*run)(void *context, Experiment experiment);
    void *context;
} CostModel;
