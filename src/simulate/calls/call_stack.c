/* The model charges a pass until its instructions retire, so passes wait in a queue, and move the
 * stack only once their costs are final.
 *
 * A function that leaves by a jump, as in a tail call, stays open until its frame is over. But a
 * computed jump keeps only the frame's first function open, or an interpreter whose handlers jump
 * to each other would nest them all. Any other way back to an open function, as from a signal's
 * handler, closes those after it. */
#include "simulate/calls/call_stack.h"

#include <stdlib.h>

enum {
    INSTRUCTIONS = PASS_TIME + 1,
    COST_PARTS,
    QUEUE_SIZE = 2 * IN_FLIGHT_PASSES,
    MOST_JUMPS = 6
};

typedef struct {
    uint64_t stack_slot;
    uint32_t context, holder; /* of the code that runs in it; 0 before any has */
    const CallBlock *last;    /* that ran in it; NULL if that was not seen */
    /* A call or a jump has left, and has not yet reached its function: */
    bool is_leaving;
    uint32_t origin;
    int origin_line;
    const CallBlock *stub; /* that it goes through, or NULL */
    uint32_t jump_count;
    uint32_t jumps[MOST_JUMPS]; /* the contexts of its open functions, outermost first */
} Frame;

typedef struct {
    size_t depth;
    SentFrame frames[];
} SentStack;

typedef struct {
    uint64_t cost[COST_PARTS];
    const CallBlock *block;
    uint64_t stack_slot;
    uint32_t reach; /* how many of the block's instructions ran */
    PassShare share;
    SentStack *stack; /* on the heap: it takes over before this pass; or NULL */
} QueuedPass;

struct CallStack {
    ProfileContexts *contexts;
    uint64_t queued, settled;
    QueuedPass *open_pass; /* the newest, if more may join it */
    SentStack *next_stack; /* for the next pass, or NULL */
    Frame *top;
    QueuedPass queue[QUEUE_SIZE];
    Frame frames[1 + MAX_FRAMES];
};

/* It stands for the start of a thread, and never ends. */
static const Frame first_frame = {UINT64_MAX, .is_leaving = true};

/* ---- One frame ---- */

/* Sets where a call or a jump leaves from: the end of `block`, which runs in `context`. */
static void leave_from(ProfileContexts *contexts, Frame *frame, uint32_t context,
                       const CallBlock *block)
{
    frame->is_leaving = true;
    frame->origin =
        inline_stack_descend(block->last->inline_stack, contexts, context, contexts_enter);
    frame->origin_line = block->last->line;
}

static void leave_by_jump(ProfileContexts *contexts, Frame *frame)
{
    const CallBlock *last = frame->last;
    bool nests = frame->jump_count == 1 ||
                 (last && last->target && frame->jump_count > 0 && frame->jump_count < MOST_JUMPS);
    if (nests && last) {
        leave_from(contexts, frame, frame->context, last);
        return;
    }
    frame->jump_count = frame->jump_count > 0;
    frame->is_leaving = true;
    frame->origin = frame->jump_count ? frame->jumps[0] : ROOT_CONTEXT;
    frame->origin_line = 0;
}

/* Its place among the frame's open functions, or their number. */
static uint32_t find_open(const ProfileContexts *contexts, const Frame *frame, uint32_t function)
{
    uint32_t i = 0;
    while (i < frame->jump_count && contexts->items[frame->jumps[i]].step.function != function)
        i++;
    return i;
}

/* A stub, and the loader that binds it, stand beside the function that they lead to. Returns
 * whether the block is in a context that has just been entered. */
static bool change_function(ProfileContexts *contexts, Frame *frame, const CallBlock *block)
{
    frame->holder = block->holder;
    uint32_t open = find_open(contexts, frame, block->holder);
    if (!frame->is_leaving && !block->is_stub && !(frame->last && frame->last->target) &&
        open < frame->jump_count) {
        frame->jump_count = open + 1;
        frame->context = frame->jumps[open];
        return false;
    }
    if (!frame->is_leaving)
        leave_by_jump(contexts, frame);
    frame->context =
        contexts_enter(contexts, frame->origin, (ContextStep){block->holder, frame->origin_line});
    frame->stub = frame->stub ? frame->stub : block->is_stub ? block : NULL;
    const CallBlock *bound = frame->stub ? frame->stub->bound : NULL;
    if (block->is_stub || (bound && bound->holder != block->holder))
        return true;
    frame->is_leaving = false;
    frame->stub = NULL;
    if (frame->stack_slot != first_frame.stack_slot &&
        find_open(contexts, frame, block->holder) == frame->jump_count)
        frame->jumps[frame->jump_count++] = frame->context;
    return true;
}

static bool reach_block(ProfileContexts *contexts, Frame *frame, const CallBlock *block)
{
    bool changes =
        !frame->context || frame->holder != block->holder || (block->is_stub && !frame->is_leaving);
    bool enters = changes && change_function(contexts, frame, block);
    frame->last = block;
    return enters;
}

/* The frame of the call that ends the last block of `caller`. */
static Frame open_frame(ProfileContexts *contexts, const Frame *caller, uint64_t stack_slot)
{
    Frame frame = {stack_slot};
    leave_from(contexts, &frame, caller->context, caller->last);
    return frame;
}

static Frame open_sent_frame(ProfileContexts *contexts, Frame *outer, const SentFrame *sent)
{
    reach_block(contexts, outer, sent->caller);
    Frame frame = open_frame(contexts, outer, sent->stack_slot);
    if (sent->callee)
        reach_block(contexts, &frame, sent->callee);
    if (sent->callee && sent->callee->bound)
        reach_block(contexts, &frame, sent->callee->bound);
    frame.last = NULL;
    return frame;
}

static Frame open_sent_frames(ProfileContexts *contexts, const SentFrame *frames, size_t count)
{
    Frame frame = first_frame;
    for (size_t i = 0; i < count; i++)
        frame = open_sent_frame(contexts, &frame, &frames[i]);
    return frame;
}

uint32_t call_stack_enter_frames(ProfileContexts *contexts, const SentFrame *frames, size_t count)
{
    Frame frame = open_sent_frames(contexts, frames, count);
    return frame.is_leaving ? frame.origin : frame.context;
}

void call_stack_charge_kernel(Profile *profile, const SentFrame *frames, size_t count,
                              const CallBlock *block, const InstructionProfile *site, double cycles)
{
    ProfileContexts *contexts = &profile->contexts;
    Frame frame = open_sent_frames(contexts, frames, count);
    reach_block(contexts, &frame, block);
    uint32_t cell = contexts_cell(contexts, frame.context, site->inline_stack->number);
    contexts->cells[cell].kernel_cycles += cycles;
}

/* ---- The stack ---- */

CallStack *call_stack_create(Profile *profile)
{
    CallStack *calls = heap_alloc(1, sizeof *calls);
    calls->contexts = &profile->contexts;
    calls->top = calls->frames;
    *calls->top = first_frame;
    return calls;
}

/* A block's segments are taken to cost the same for each instruction. That only shares out what the
 * instructions themselves were charged. */
static void charge_pass(ProfileContexts *contexts, uint32_t context, const QueuedPass *pass)
{
    SampledCost cost = {(double)pass->cost[INSTRUCTIONS], .time = (double)pass->cost[PASS_TIME]};
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        cost.slots[kind] = (double)pass->cost[kind];
    BlockSegment *segment = pass->block->segments;
    for (uint32_t start = 0; start < pass->reach; start = segment++->end) {
        if (pass->share.only_in_focus && !segment->is_in_focus)
            continue;
        if (segment->context != context)
            segment->cell = contexts_cell(contexts, context, segment->inline_stack->number);
        segment->context = context;
        uint32_t end = segment->end < pass->reach ? segment->end : pass->reach;
        sampled_cost_add(&contexts->cells[segment->cell].costs[pass->share.part], &cost,
                         (double)pass->share.weight * (end - start) / pass->reach);
    }
}

static void count_call(ProfileContext *context, PassShare share)
{
    context->calls[share.part] += share.weight;
    context->sampled_calls += share.part != PART_STARTUP;
}

static void take_stack(CallStack *calls, SentStack *stack)
{
    calls->top = calls->frames;
    *calls->top = first_frame;
    for (size_t i = 0; i < stack->depth && i < MAX_FRAMES; i++, calls->top++)
        calls->top[1] = open_sent_frame(calls->contexts, calls->top, &stack->frames[i]);
    free(stack);
}

static void settle(CallStack *calls, uint64_t end)
{
    ProfileContexts *contexts = calls->contexts;
    for (; calls->settled < end; calls->settled++) {
        const QueuedPass *pass = &calls->queue[calls->settled % QUEUE_SIZE];
        if (pass->stack)
            take_stack(calls, pass->stack);
        if (reach_block(contexts, calls->top, pass->block) && !pass->stack)
            count_call(&contexts->items[calls->top->context], pass->share);
        if (pass->share.weight)
            charge_pass(contexts, calls->top->context, pass);
        while (calls->top > calls->frames && calls->top->stack_slot <= pass->stack_slot)
            calls->top--;
        if (!pass->stack_slot || pass->block->ending != ENDING_CALL ||
            calls->top == calls->frames + MAX_FRAMES)
            continue;
        reach_block(contexts, calls->top, pass->block);
        calls->top[1] = open_frame(contexts, calls->top, pass->stack_slot);
        calls->top++;
    }
}

void call_stack_finish(CallStack *calls)
{
    settle(calls, calls->queued);
    free(calls->next_stack);
    free(calls);
}

/* Passes in a row through one function are as good as one. */
static bool can_join(const QueuedPass *last, const CallBlock *block, PassShare share)
{
    return block->segment_count == 1 && last->block->segment_count == 1 &&
           block->segments->inline_stack == last->block->segments->inline_stack &&
           !block->is_stub && !last->block->is_stub && share.weight == last->share.weight &&
           share.part == last->share.part && share.only_in_focus == last->share.only_in_focus;
}

uint64_t *call_stack_add_pass(CallStack *calls, const CallBlock *block, MessageExit exit,
                              uint64_t stack_slot, PassShare share)
{
    enum { BATCH = 64 };
    QueuedPass *pass = calls->open_pass;
    if (!pass || !can_join(pass, block, share)) {
        if (calls->queued - calls->settled == IN_FLIGHT_PASSES + BATCH)
            settle(calls, calls->settled + BATCH);
        pass = &calls->queue[calls->queued++ % QUEUE_SIZE];
        *pass = (QueuedPass){.share = share, .stack = calls->next_stack};
        calls->next_stack = NULL;
    }
    pass->cost[INSTRUCTIONS] += exit.instructions - (exit.repeats != 0);
    pass->block = block;
    pass->reach = exit.instructions;
    pass->stack_slot = stack_slot;
    calls->open_pass = stack_slot ? NULL : pass;
    return pass->cost;
}

void call_stack_replace(CallStack *calls, const SentFrame *frames, size_t count)
{
    free(calls->next_stack);
    calls->next_stack = heap_alloc(1, sizeof(SentStack) + count * sizeof *frames);
    calls->next_stack->depth = count;
    for (size_t i = 0; i < count; i++)
        calls->next_stack->frames[i] = frames[i];
    calls->open_pass = NULL;
}
