/* Follows one process's calls, and sums for each function what runs while a call of its own is
 * open. Recursion counts once. */
#pragma once

#include "profile/profile.h"
#include "simulate/trace_format.h"

/* What a block means for the stack. */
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
CallBlock calls_describe(Arena *arena, InstructionProfile *const *sites, size_t count,
                         BlockEnding ending);

typedef struct Calls Calls;

Calls *calls_create(Profile *profile);
void calls_destroy(Calls *calls);

/* Adds a pass of `instructions`, which count only if `counts`. If it ends in a call or a return,
 * `slot` is the return address's place, and else 0. Returns the counters for BlockRun.slots. */
uint64_t *calls_pass(Calls *calls, const CallBlock *block, uint32_t instructions, uint64_t slot,
                     bool counts);
/* Empties the stack. `depth` calls to calls_open then build it again, from the outermost frame in.
 */
void calls_unwind(Calls *calls, size_t depth);
/* `callee` is the block that the call went to, or NULL. */
void calls_open(Calls *calls, uint64_t slot, const CallBlock *caller, const CallBlock *callee);
/* Moves the sums so far into the profile: as windows of this `weight`, or with 0 as an opening. */
void calls_harvest(Calls *calls, uint32_t weight);
