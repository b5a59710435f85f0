/* Runs one process's passes through a simulator, and adds what they cost to the profile. It trusts
 * its arguments, which the trace reader has checked. */
#pragma once

#include "pipeline/simulator.h"
#include "profile/profile.h"
#include "simulate/trace_format.h"

typedef struct TraceSimulator TraceSimulator;

typedef struct {
    BlockShape shape; /* what it points to outlives the trace simulator */
    size_t object;    /* an index into the profile's */
    uint64_t offset;
    const MessageExit *exits;
    size_t exit_count;
    BlockEnding ending;
} SentBlock;

/* `focus` names the one function to measure, or is NULL. */
TraceSimulator *trace_simulator_create(const Cpu *cpu, const char *focus, Profile *profile);
/* Call this when the stream's first bytes come. A saved trace has those in the same order. */
void trace_simulator_begin(TraceSimulator *traced);
/* Returns the block's FocusRoles. */
int trace_simulator_add_block(TraceSimulator *traced, const SentBlock *sent);
void trace_simulator_run(TraceSimulator *traced, const MessageRuns *head, const uint32_t *marks,
                         const uint64_t *addresses);
void trace_simulator_touch(TraceSimulator *traced, const uint64_t *addresses, size_t count);
void trace_simulator_count(TraceSimulator *traced, const MessageCount *count);
void trace_simulator_add_target(TraceSimulator *traced, const MessageTarget *sent);
void trace_simulator_set_frames(TraceSimulator *traced, const MessageFrame *frames, size_t count);
void trace_simulator_place_counts(TraceSimulator *traced, const MessageFrame *frames, size_t count);
void trace_simulator_set_thread(TraceSimulator *traced, const MessageThread *thread);
void trace_simulator_change_pages(TraceSimulator *traced, const MessagePages *pages);
/* These two hold for the next timed passes. */
void trace_simulator_expect_values(TraceSimulator *traced, const MessageValue *values,
                                   size_t count);
void trace_simulator_expect_allocations(TraceSimulator *traced, const MessageAllocation *blocks,
                                        size_t count);
void trace_simulator_add_allocation_site(TraceSimulator *traced, const MessageAllocationSite *sent);
void trace_simulator_charge_kernel(TraceSimulator *traced, const MessageKernel *work,
                                   const MessageFrame *frames, size_t count);
/* Adds what is left to the profile, and frees the trace simulator. */
void trace_simulator_finish(TraceSimulator *traced);
