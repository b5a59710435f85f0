/* Unwinds the clock's samples, and counts them in a tree of calls. */
#pragma once

#include "binary/call_frames.h"
#include "counters/mappings.h"
#include "records/clock_profile.h"

/* What a sample must ask for, besides RING_SAMPLE_TYPE: rbp, rsp and rip, and the top of the stack.
 */
#define STACK_SAMPLE_TYPE (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
enum { STACK_SAMPLE_REGISTERS = 7 << 6, STACK_SAMPLE_BYTES = 16 << 10 };

/* A place in the code, below the calls that led to it. */
typedef struct {
    uint64_t parent; /* a node's index, or one of these: */
    CodeLocation location;
} CallKey;

#define CALL_FROM_START UINT64_MAX
#define CALL_FROM_UNKNOWN (UINT64_MAX - 1)

typedef struct {
    CallKey key;
    uint64_t samples, in_kernel;
} CallNode;

typedef struct {
    uint32_t process;
    uint64_t time, frame_pointer, stack_pointer, address;
    bool in_kernel;
    const uint64_t *stack;
    size_t stack_words;
} StackSample;

/* Zeroed is empty, once it has a profile. The owner calls sampled_stacks_free. */
typedef struct {
    Profile *profile;
    Arena arena;
    Mappings mappings;
    /* Those of this poll and of the one before, whose mappings may not all have come. */
    struct {
        Arena arena;
        LIST(StackSample) samples;
    } polls[2];
    LIST(CallFrames *) tables; /* by object; NULL until needed */
    LIST(FrameRule) rules;
    LIST(CallNode) nodes;
    Map rule_indexes, node_indexes;
    uint64_t count, unplaced, unplaced_in_kernel;
} SampledStacks;

/* Takes a sample, a mapping or a fork. */
void sampled_stacks_add(SampledStacks *stacks, const RingRecord *record);
/* Call this after each reading of all rings, and once more at the end. */
void sampled_stacks_end_poll(SampledStacks *stacks);
void sampled_stacks_free(SampledStacks *stacks);

/* Fills in the functions and stacks of `clock`, in `arena`. Together they weigh `whole`. Returns
 * the part of the samples whose stacks are cut. */
double sampled_stacks_attribute(Arena *arena, SampledStacks *stacks, double whole,
                                ClockProfile *clock);
