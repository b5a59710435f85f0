#include "simulate/calls/stretches.h"

void stretches_count(Stretches *stretches, const CallBlock *block, MessageExit exit,
                     uint64_t passes, bool only_in_focus)
{
    while (stretches->instructions.count < stretches->profile->inline_stacks.count)
        LIST_PUSH(stretches->arena, &stretches->instructions, 0);
    uint32_t reach = exit.instructions - (exit.repeats != 0);
    const BlockSegment *segment = block->segments;
    for (uint32_t start = 0; passes > 0 && start < reach; start = segment++->end) {
        if (only_in_focus && !segment->is_in_focus)
            continue;
        double *sum = &stretches->instructions.items[segment->inline_stack->number];
        if (*sum == 0)
            LIST_PUSH(stretches->arena, &stretches->used, segment->inline_stack->number);
        *sum += (double)passes * ((segment->end < reach ? segment->end : reach) - start);
    }
}

void stretches_drop(Stretches *stretches)
{
    while (stretches->used.count > 0)
        stretches->instructions.items[stretches->used.items[--stretches->used.count]] = 0;
}

void stretches_keep(Stretches *stretches, const SentFrame *frames, size_t count)
{
    Profile *profile = stretches->profile;
    uint32_t context = call_stack_enter_frames(&profile->contexts, frames, count);
    /* What a recursive call leads to may be folded onto an earlier frame. */
    while (context != ROOT_CONTEXT && profile->contexts.items[context].is_repeat)
        context = profile->contexts.items[context].parent;
    for (size_t i = 0; i < stretches->used.count; i++) {
        uint32_t stack = stretches->used.items[i];
        LIST_PUSH(&profile->arena, &profile->untraced,
                  (UntracedWork){context, stack, stretches->instructions.items[stack]});
    }
    stretches->has_begun = true;
    stretches_drop(stretches);
}
