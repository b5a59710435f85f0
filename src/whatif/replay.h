/* A trace on the timing model: as it is, on friendly terms, or as it might be after a fix. */
#pragma once

#include "whatif/miss_model.h"

/* What is taken away. Zeroed is nothing. */
typedef struct {
    void (*eases_stream)(const void *context, const Stream *stream, Stream *eased);
    bool (*eases_branch)(const void *context, const Branch *branch);
    const void *context;
    uint32_t foreseen;  /* a nest whose end is never a surprise, or 0 */
    bool divisions;     /* become multiplications */
    bool float_latency; /* shrinks to a cycle */
    bool forwarding;    /* no load waits for a store */
    bool decoding;      /* any loop fits the micro-op cache */
} Idealization;

typedef struct {
    uint32_t nest;     /* only this is replayed */
    bool is_best_case; /* all data is in the first cache, and every branch is foreseen */
    Idealization relief;
} ReplayPlan;

typedef struct {
    const Op *op;
    double slots[SLOT_KIND_COUNT];
} OpCost;

/* For one call. */
typedef struct {
    double cycles;
    double slots[SLOT_KIND_COUNT];
    double (*nests)[SLOT_KIND_COUNT]; /* the slots of each, with those inside it */
    LIST(OpCost) ops;
} ReplayCost;

/* The result lives in `arena`. */
ReplayCost replay_trace(Arena *arena, const WalkTrace *trace, const Image *image, const Cpu *cpu,
                        ReplayPlan plan);

/* The cycles of the library's function or the `rep` that ends a pass, which the model does not see.
 */
double pass_extra_cycles(const Pass *pass, const Cpu *cpu, bool is_best_case);
