/* Copies some of one process's timed passes into the profile's kept windows, if it keeps any. */
#pragma once

#include "simulate/allocation_sites.h"
#include "simulate/thread_cores.h"

/* A block of the process. */
typedef struct {
    BlockShape shape;
    InstructionProfile **sites;
    bool ends_in_call;
    const KeptBlock *kept; /* NULL until a window needs it */
} CodeToKeep;

typedef struct WindowKeeper WindowKeeper;

/* All three outlive it. */
WindowKeeper *window_keeper_create(Profile *profile, const ThreadCores *cores,
                                   const AllocationSites *allocations);
void window_keeper_destroy(WindowKeeper *keeper);
/* Numbers the process. */
void window_keeper_begin(WindowKeeper *keeper);

/* Empties the stack of open calls. window_keeper_push then builds it again, from the outermost
 * frame in. `callee` may be NULL. */
void window_keeper_clear_stack(WindowKeeper *keeper);
void window_keeper_push(WindowKeeper *keeper, uint64_t stack_slot, CodeToKeep *caller,
                        CodeToKeep *callee);
void window_keeper_set_upper(WindowKeeper *keeper, bool is_dirty);
void window_keeper_expect_values(WindowKeeper *keeper, const MessageValue *values, size_t count);

/* Call this for each message of passes, and then window_keeper_add_pass for each of them that goes
 * through the timing model. */
void window_keeper_begin_runs(WindowKeeper *keeper, const MessageRuns *head);
/* If the pass is kept, has `run` note its outcomes, and returns it for the caller to fill in its
 * time and whether it counts. Otherwise returns NULL. `next` is the real address of run's. */
KeptPass *window_keeper_add_pass(WindowKeeper *keeper, CodeToKeep *code, BlockRun *run,
                                 uint64_t stack_slot, uint64_t next);
