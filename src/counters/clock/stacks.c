/* The kernel copies the top of the stack into each sample, so no frame pointers are needed. They
 * serve only for code that has no unwind table, such as Go's or a JIT's. */
#include "counters/clock/stacks.h"

#include <string.h>

enum { MOST_FRAMES = STACK_SAMPLE_BYTES / 16 };

/* The words are the registers' ABI, the three registers, the room for the stack, the stack, and how
 * much of that room it fills. */
static void add_sample(SampledStacks *stacks, const RingRecord *record)
{
    enum { HEAD = 5 };
    const uint64_t *words = record->rest;
    StackSample sample = {record->process, record->time, .in_kernel = record->address == 0};
    if (record->rest_count >= HEAD && words[0] == PERF_SAMPLE_REGS_ABI_64) {
        sample.frame_pointer = words[1];
        sample.stack_pointer = words[2];
        sample.address = words[3];
        size_t room = words[4] / sizeof *words;
        if (room > 0 && room < record->rest_count - HEAD && words[HEAD + room] <= words[4])
            sample.stack_words = words[HEAD + room] / sizeof *words;
        sample.stack = (const uint64_t *)arena_copy(&stacks->polls[0].arena, words + HEAD,
                                                    sample.stack_words * sizeof *words);
    } else {
        sample.address = record->address;
    }
    stacks->count++;
    LIST_PUSH(&stacks->polls[0].arena, &stacks->polls[0].samples, sample);
}

void sampled_stacks_add(SampledStacks *stacks, const RingRecord *record)
{
    stacks->mappings.arena = &stacks->arena;
    stacks->mappings.profile = stacks->profile;
    if (record->type == PERF_RECORD_SAMPLE)
        add_sample(stacks, record);
    else
        mappings_note(&stacks->mappings, record);
}

static FrameRule find_rule(SampledStacks *stacks, CodeLocation location)
{
    size_t index = *map_slot(&stacks->arena, &stacks->rule_indexes, &location, sizeof location,
                             stacks->rules.count);
    if (index == stacks->rules.count) {
        while (stacks->tables.count <= location.object)
            LIST_PUSH(&stacks->arena, &stacks->tables, NULL);
        CallFrames **table = &stacks->tables.items[location.object];
        *table = *table
                     ? *table
                     : call_frames_open(stacks->profile->objects.items[location.object].descriptor);
        LIST_PUSH(&stacks->arena, &stacks->rules, call_frames_find(*table, location.offset));
    }
    return stacks->rules.items[index];
}

static bool read_stack(const StackSample *sample, uint64_t address, uint64_t *word)
{
    uint64_t offset = address - sample->stack_pointer;
    if (offset % sizeof *word != 0 || offset / sizeof *word >= sample->stack_words)
        return false;
    *word = sample->stack[offset / sizeof *word];
    return true;
}

typedef struct {
    uint64_t frame_pointer, stack_pointer, address;
} FrameRegisters;

/* A caller's address is moved back into its call. In an epilogue the frame pointer has been popped
 * already, though the rule still names its slot. */
static bool step_out(const StackSample *sample, FrameRule rule, FrameRegisters *at)
{
    if (rule.base == FRAME_NO_RULE)
        rule = (FrameRule){FRAME_FROM_FRAME_POINTER, 16, -16};
    uint64_t top = (rule.base == FRAME_FROM_STACK_POINTER ? at->stack_pointer : at->frame_pointer) +
                   (uint64_t)rule.offset;
    if (rule.base == FRAME_UNSUPPORTED || top <= at->stack_pointer ||
        !read_stack(sample, top - sizeof top, &at->address))
        return false;
    if (rule.saved_frame_pointer)
        read_stack(sample, top + (uint64_t)rule.saved_frame_pointer, &at->frame_pointer);
    at->stack_pointer = top;
    at->address--;
    return true;
}

/* Lists the frames from the innermost out, and returns the parent of the last. */
static uint64_t unwind(SampledStacks *stacks, const StackSample *sample, CodeLocation *frames,
                       size_t *count)
{
    FrameRegisters at = {sample->frame_pointer, sample->stack_pointer, sample->address};
    while (*count < MOST_FRAMES && mappings_find(&stacks->mappings, sample->process, sample->time,
                                                 at.address, &frames[*count])) {
        FrameRule rule = find_rule(stacks, frames[(*count)++]);
        if (rule.base == FRAME_OUTERMOST || (rule.base == FRAME_NO_RULE && at.frame_pointer == 0))
            return CALL_FROM_START;
        if (!step_out(sample, rule, &at))
            break;
    }
    return CALL_FROM_UNKNOWN;
}

static void place(SampledStacks *stacks, const StackSample *sample)
{
    CodeLocation frames[MOST_FRAMES];
    size_t count = 0;
    uint64_t node = unwind(stacks, sample, frames, &count);
    if (count == 0) {
        stacks->unplaced++;
        stacks->unplaced_in_kernel += sample->in_kernel;
        return;
    }
    while (count > 0) {
        CallKey key = {node, frames[--count]};
        node =
            *map_slot(&stacks->arena, &stacks->node_indexes, &key, sizeof key, stacks->nodes.count);
        if (node == stacks->nodes.count)
            LIST_PUSH(&stacks->arena, &stacks->nodes, (CallNode){key});
    }
    stacks->nodes.items[node].samples++;
    stacks->nodes.items[node].in_kernel += sample->in_kernel;
}

void sampled_stacks_end_poll(SampledStacks *stacks)
{
    for (size_t i = 0; i < stacks->polls[1].samples.count; i++)
        place(stacks, &stacks->polls[1].samples.items[i]);
    Arena emptied = stacks->polls[1].arena;
    arena_reset(&emptied);
    stacks->polls[1] = stacks->polls[0];
    memset(&stacks->polls[0], 0, sizeof stacks->polls[0]);
    stacks->polls[0].arena = emptied;
}

void sampled_stacks_free(SampledStacks *stacks)
{
    for (size_t i = 0; i < stacks->tables.count; i++)
        if (stacks->tables.items[i])
            call_frames_close(stacks->tables.items[i]);
    arena_free(&stacks->polls[0].arena);
    arena_free(&stacks->polls[1].arena);
    arena_free(&stacks->arena);
}
