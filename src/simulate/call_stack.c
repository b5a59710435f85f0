/* One running total serves all functions: each subtracts it when its first call opens, and adds it
 * when its last one closes. The model charges a pass until its instructions retire, so passes wait
 * in a queue, and move the stack and the total only once their costs are final.
 *
 * A function that leaves by a jump, as in a tail call, stays open until its frame is over. */
#include "simulate/call_stack.h"

#include "pipeline/simulator.h"

#include <stdlib.h>
#include <string.h>

/* A cost is slots of each kind, time and instructions. Its sums may wrap around. */
enum { INSTRUCTIONS = PASS_TIME + 1, COST_PARTS, QUEUE_SIZE = 2 * IN_FLIGHT_PASSES };

#define NO_FUNCTION UINT32_MAX

typedef struct {
    uint64_t stack_slot;
    const InlineStack *caller;
    uint32_t callee;
    bool jumped; /* the callee has gone on to another function */
} Frame;

/* A frame that the tracer has described. */
typedef struct {
    uint64_t stack_slot;
    const CallBlock *caller, *callee;
} SentFrame;

typedef struct {
    size_t depth;
    SentFrame frames[];
} SentStack;

typedef struct {
    uint64_t cost[COST_PARTS];
    const CallBlock *block;
    uint64_t stack_slot;
    bool counts;
    SentStack *stack; /* on the heap: it takes over before this pass; or NULL */
} QueuedPass;

typedef struct {
    uint64_t open_calls;
    uint64_t called[COST_PARTS];
} InclusiveSum;

struct CallStack {
    Profile *profile;
    InclusiveSum *sums; /* by function */
    size_t sum_count;
    uint64_t total[COST_PARTS];
    uint64_t queued, settled;
    QueuedPass *open_pass; /* the newest, if more may join it */
    size_t depth;
    QueuedPass queue[QUEUE_SIZE];
    Frame frames[MAX_FRAMES];
    SentStack *next_stack; /* for the next pass, or NULL */
};

CallBlock call_stack_describe_block(Arena *arena, InstructionProfile *const *sites, size_t count,
                                    BlockEnding ending)
{
    CallBlock block = {sites[count - 1]->inline_stack, sites[0]->inline_stack, ending,
                       (uint32_t)count};
    size_t most = 0;
    for (size_t i = 0; i < count; i++)
        most += i > 0 && sites[i]->inline_stack == sites[i - 1]->inline_stack
                    ? 0
                    : sites[i]->inline_stack->count;
    block.members = arena_alloc(arena, most, sizeof *block.members);
    for (size_t i = 0; i < count; i++) {
        block.common = sites[i]->inline_stack == block.common ? block.common : NULL;
        for (uint32_t j = 0; j < sites[i]->inline_stack->count; j++) {
            uint32_t function = sites[i]->inline_stack->functions[j], at = 0;
            while (at < block.member_count && block.members[at].function != function)
                at++;
            block.member_count += at == block.member_count;
            block.members[at].function = function;
            block.members[at].instructions++;
        }
    }
    return block;
}

CallStack *call_stack_create(Profile *profile)
{
    CallStack *calls = heap_alloc(1, sizeof *calls);
    calls->profile = profile;
    return calls;
}

void call_stack_destroy(CallStack *calls)
{
    for (; calls->settled < calls->queued; calls->settled++)
        free(calls->queue[calls->settled % QUEUE_SIZE].stack);
    free(calls->next_stack);
    free(calls->sums);
    free(calls);
}

static void make_room(CallStack *calls)
{
    size_t old = calls->sum_count, count = calls->profile->functions.capacity;
    if (count == old)
        return;
    calls->sums = heap_resize(calls->sums, count, sizeof(InclusiveSum));
    memset(calls->sums + old, 0, (count - old) * sizeof(InclusiveSum));
    calls->sum_count = count;
}

static void open_function(CallStack *calls, uint32_t function)
{
    InclusiveSum *inclusive = &calls->sums[function];
    if (inclusive->open_calls++ == 0)
        for (int part = 0; part < COST_PARTS; part++)
            inclusive->called[part] -= calls->total[part];
}

static void close_function(CallStack *calls, uint32_t function)
{
    InclusiveSum *inclusive = &calls->sums[function];
    if (--inclusive->open_calls == 0)
        for (int part = 0; part < COST_PARTS; part++)
            inclusive->called[part] += calls->total[part];
}

static void pop_frames(CallStack *calls, uint64_t stack_slot)
{
    while (calls->depth > 0 && calls->frames[calls->depth - 1].stack_slot <= stack_slot) {
        const Frame *frame = &calls->frames[--calls->depth];
        for (uint32_t i = 0; i < frame->caller->count; i++)
            close_function(calls, frame->caller->functions[i]);
        if (frame->jumped)
            close_function(calls, frame->callee);
    }
}

static void push_frame(CallStack *calls, uint64_t stack_slot, const InlineStack *caller)
{
    if (calls->depth == MAX_FRAMES)
        return;
    calls->frames[calls->depth++] = (Frame){stack_slot, caller, NO_FUNCTION};
    for (uint32_t i = 0; i < caller->count; i++)
        open_function(calls, caller->functions[i]);
}

static void reach_block(CallStack *calls, const CallBlock *block)
{
    if (calls->depth == 0)
        return;
    Frame *frame = &calls->frames[calls->depth - 1];
    uint32_t holder = inline_stack_outermost(block->last);
    if (frame->callee == NO_FUNCTION) {
        frame->callee = holder;
    } else if (frame->callee != holder && !frame->jumped) {
        frame->jumped = true;
        open_function(calls, frame->callee);
    }
}

/* A function's own instructions are not among what it calls, even under recursion. Where it has
 * only some of a block's, they are taken to cost as much as the others. */
static void count_pass(CallStack *calls, const QueuedPass *pass)
{
    const CallBlock *block = pass->block;
    for (int part = 0; part < COST_PARTS; part++)
        calls->total[part] += pass->cost[part];
    for (uint32_t i = 0; i < block->member_count; i++) {
        InclusiveSum *inclusive = &calls->sums[block->members[i].function];
        uint32_t own = block->members[i].instructions, all = block->instruction_count;
        if (inclusive->open_calls == 0)
            continue;
        for (int part = 0; part < COST_PARTS; part++)
            inclusive->called[part] -=
                own == all ? pass->cost[part] : (pass->cost[part] * own + all / 2) / all;
    }
}

static void take_stack(CallStack *calls, SentStack *stack)
{
    pop_frames(calls, UINT64_MAX);
    for (const SentFrame *sent = stack->frames; sent < stack->frames + stack->depth; sent++) {
        reach_block(calls, sent->caller);
        push_frame(calls, sent->stack_slot, sent->caller->last);
        if (sent->callee)
            reach_block(calls, sent->callee);
    }
    free(stack);
}

static void settle(CallStack *calls, uint64_t end)
{
    make_room(calls);
    for (; calls->settled < end; calls->settled++) {
        const QueuedPass *pass = &calls->queue[calls->settled % QUEUE_SIZE];
        if (pass->stack)
            take_stack(calls, pass->stack);
        reach_block(calls, pass->block);
        if (pass->counts)
            count_pass(calls, pass);
        if (!pass->stack_slot)
            continue;
        pop_frames(calls, pass->stack_slot);
        if (pass->block->ending == ENDING_CALL)
            push_frame(calls, pass->stack_slot, pass->block->last);
    }
}

uint64_t *call_stack_add_pass(CallStack *calls, const CallBlock *block, uint32_t instructions,
                              uint64_t stack_slot, bool counts)
{
    enum { BATCH = 64 };
    /* Passes in a row through one function are as good as one. */
    QueuedPass *last = calls->open_pass;
    if (last && block->common && block->common == last->block->common && counts == last->counts) {
        last->cost[INSTRUCTIONS] += instructions;
        last->block = block;
        last->stack_slot = stack_slot;
        calls->open_pass = stack_slot ? NULL : last;
        return last->cost;
    }
    if (calls->queued - calls->settled == IN_FLIGHT_PASSES + BATCH)
        settle(calls, calls->settled + BATCH);
    QueuedPass *pass = &calls->queue[calls->queued++ % QUEUE_SIZE];
    *pass =
        (QueuedPass){{[INSTRUCTIONS] = instructions}, block, stack_slot, counts, calls->next_stack};
    calls->next_stack = NULL;
    calls->open_pass = stack_slot ? NULL : pass;
    return pass->cost;
}

void call_stack_reset(CallStack *calls, size_t depth)
{
    free(calls->next_stack);
    calls->next_stack = heap_alloc(1, sizeof(SentStack) + depth * sizeof(SentFrame));
    calls->open_pass = NULL;
}

void call_stack_push(CallStack *calls, uint64_t stack_slot, const CallBlock *caller,
                     const CallBlock *callee)
{
    SentStack *stack = calls->next_stack;
    stack->frames[stack->depth++] = (SentFrame){stack_slot, caller, callee};
}

void call_stack_flush(CallStack *calls, uint32_t weight)
{
    settle(calls, calls->queued);
    calls->open_pass = NULL;
    for (size_t i = 0; i < calls->profile->functions.count; i++) {
        InclusiveSum *inclusive = &calls->sums[i];
        ProfileFunction *function = &calls->profile->functions.items[i];
        SampledCost *timing = weight ? &function->called_windows : &function->called_startup;
        for (int part = 0; part < COST_PARTS; part++) {
            uint64_t sum =
                inclusive->called[part] + (inclusive->open_calls ? calls->total[part] : 0);
            *(part == INSTRUCTIONS ? &timing->passes
              : part == PASS_TIME  ? &timing->time
                                   : &timing->slots[part]) += (double)sum * (weight ? weight : 1);
            inclusive->called[part] = 0;
        }
    }
    memset(calls->total, 0, sizeof calls->total);
}
