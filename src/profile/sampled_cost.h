/* Passes that went through the timing model, and what they were charged. */
#pragma once

#include "records/shares.h"
#include "records/traced/batches.h"

typedef struct {
    double passes;
    double slots[SLOT_KIND_COUNT];
    double time; /* in slots, for which they were the next to retire */
} SampledCost;

typedef struct {
    float passes[BATCH_COUNT], time[BATCH_COUNT];
} BatchCosts;

static inline void sampled_cost_add(SampledCost *sum, const SampledCost *part, double factor)
{
    sum->passes += factor * part->passes;
    sum->time += factor * part->time;
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        sum->slots[kind] += factor * part->slots[kind];
}
