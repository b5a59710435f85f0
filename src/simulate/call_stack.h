/* Follows one process's calls, and sums for each function what runs while a call of its own is
 * open. Recursion counts once. */
#pragma once

#include "profile/profile.h"
#include "simulate/trace_format.h"

/* What the call stack needs to know of a block. */
typedef struct {
    const InlineStack *last;   /* of its last instruction */
    const InlineStack *common; /* of all its instructions, or NULL if they differ */
    BlockEnding ending;
    uint32_t instruction_count, member_count;
    struct {
        uint32_t function, instructions;
    } * members; /* the functions that its instructions lie in */
} CallBlock;

/* `sites` are the block's instructions, of which there must be some. */
CallBlock call_stack_describe_block(Arena *arena, InstructionProfile *const *sites, size_t count,
                                    BlockEnding ending);

typedef struct CallStack CallStack;

CallStack *call_stack_create(Profile *profile);
void call_stack_destroy(CallStack *calls);

enum { PASS_TIME = SLOT_KIND_COUNT }; /* one more counter, for simulator_pass_time */

/* Adds a pass of `instructions`, which count only if `counts`. If it ends in a call or a return,
 * `stack_slot` is the address of the return address, and otherwise 0. Returns the counters for
 * BlockRun.slots.
 */
uint64_t *call_stack_add_pass(CallStack *calls, const CallBlock *block, uint32_t instructions,
                              uint64_t stack_slot, bool counts);
/* Empties the stack. `depth` calls to call_stack_push then build it again, from the outermost frame
 * in.
 */
void call_stack_reset(CallStack *calls, size_t depth);
/* `callee` is the block that the call went to, or NULL. */
void call_stack_push(CallStack *calls, uint64_t stack_slot, const CallBlock *caller,
                     const CallBlock *callee);
/* Moves the sums so far into the profile: as windows of this `weight`, or with 0 as the startup. */
void call_stack_flush(CallStack *calls, uint32_t weight);
