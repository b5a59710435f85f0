/* Follows one process's calls, and charges each timed pass to its calling context. */
#pragma once

#include "simulate/calls/call_blocks.h"

/* What a pass counts for. */
typedef struct {
    uint32_t weight; /* 0 if it does not count */
    RunPart part;
    bool only_in_focus; /* just its instructions of the measured function count */
} PassShare;

/* A frame that the tracer has described. */
typedef struct {
    uint64_t stack_slot;
    const CallBlock *caller, *callee; /* the second is NULL if it is unknown */
} SentFrame;

typedef struct CallStack CallStack;

CallStack *call_stack_create(Profile *profile);
/* Charges the passes that are still waiting. */
void call_stack_finish(CallStack *calls);

enum { PASS_TIME = SLOT_KIND_COUNT }; /* one more counter, for simulator_pass_time */

/* Adds a pass that leaves by `exit`. If it ends in a call or a return, `stack_slot` is the address
 * of the return address, and otherwise 0. Returns the counters for BlockRun.slots. */
uint64_t *call_stack_add_pass(CallStack *calls, const CallBlock *block, MessageExit exit,
                              uint64_t stack_slot, PassShare share);
/* These frames, outermost first, take the place of all that are open. */
void call_stack_replace(CallStack *calls, const SentFrame *frames, size_t count);
/* The context of the innermost of these frames. */
uint32_t call_stack_enter_frames(ProfileContexts *contexts, const SentFrame *frames, size_t count);
/* Charges the kernel's work for a site of `block`, under these frames and not the open ones. */
void call_stack_charge_kernel(Profile *profile, const SentFrame *frames, size_t count,
                              const CallBlock *block, const InstructionProfile *site,
                              double cycles);
