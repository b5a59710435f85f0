/* What a loop carries from one round to the next, through registers or memory: the longest chain of
 * results that wait for each other. */
#pragma once

#include "pipeline/cpu.h"
#include "whatif/trace.h"

typedef struct {
    const Op *op;
    uint32_t stream;   /* of its access, or TRACE_NONE */
    double cycles;     /* that it adds to a round */
    bool is_forwarded; /* it loads what the link before it stored */
    bool is_chased;    /* it loads from where the link before it points */
    bool is_shared;    /* something off the chain needs its result too */
} ChainLink;

typedef struct {
    double cycles; /* for a round, with all data in the first cache */
    LIST(ChainLink) links;
} Chain;

/* Of a nest with no loops inside. It lives in `arena`, and is empty if too few rounds were seen. */
Chain chain_find(Arena *arena, const WalkTrace *trace, uint32_t number, const Cpu *cpu);
