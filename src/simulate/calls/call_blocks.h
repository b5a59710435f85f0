/* One process's blocks, as far as calls are concerned: the functions that they lie in, where they
 * call or jump to, and how often. */
#pragma once

#include "profile/profile.h"
#include "simulate/trace_format.h"

/* Instructions in a row that have one inline stack. */
typedef struct {
    const InlineStack *inline_stack;
    uint32_t end; /* the index after its last instruction */
    bool is_in_focus;
    uint32_t context, cell; /* where the call stack last charged it */
} BlockSegment;

typedef struct CallBlock {
    const InstructionProfile *last;
    uint32_t holder; /* the function whose symbol holds `last` */
    BlockEnding ending;
    uint64_t target;               /* of a direct call or jump that ends it; or 0 */
    bool is_stub;                  /* it only jumps to a library's function */
    const struct CallBlock *bound; /* that function's first block, once it is known */
    bool is_loaders; /* it is the loader's jump to a function that it has just bound */
    const struct CallBlock
        *earlier; /* at the same address, as of a library that was closed; or NULL */
    uint32_t segment_count;
    BlockSegment *segments;
} CallBlock;

/* Zeroed is empty, once it has an arena and a profile. */
typedef struct {
    Arena *arena;
    Profile *profile;
    LIST(CallBlock *) all;
    Map by_start, by_return; /* the latest at each address */
    CallBlock *unbound;      /* a stub whose target may be the next block, or NULL */
    uint64_t unbound_target;
} CallBlocks;

/* `sites` are its instructions, of which there must be some. */
CallBlock *call_blocks_add(CallBlocks *blocks, const BlockShape *shape,
                           InstructionProfile *const *sites, BlockEnding ending);
/* Each is NULL if there is none. */
CallBlock *call_blocks_at(const CallBlocks *blocks, uint64_t address);
const CallBlock *call_blocks_returning_to(const CallBlocks *blocks, uint64_t address);
/* Learns from a computed call or jump where a stub leads. */
void call_blocks_bind(CallBlocks *blocks, CallBlock *from, const MessageTarget *sent);
/* Adds calls to the profile, or jumps unless they stay in their function. */
void call_blocks_count(const CallBlocks *blocks, const CallBlock *from, uint64_t target,
                       uint64_t count);
