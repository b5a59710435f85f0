/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A shadow of each thread's stack. A frame ends once a call or return uses the stack slot of its
 * return address, or a higher one. So it does once a computed jump is made from above that slot,
 * as by a longjmp or an exception.
 *
 * A stack pointer that is loaded with a place in none of the open frames has gone to another stack,
 * as a coroutine's. The frames are then parked until the pointer comes back near their top. */
#include "tracer/tracer.h"

#include "pub_tool_hashtable.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

enum {
    NEAR_BYTES = 128, /* room for saved registers or arguments, next to a return address */
    NEAR_FRAMES = 4,  /* a switch may be made some calls below the place where it resumes */
};

/* Frame 0 stands for the start of the thread or coroutine, and never ends. */
typedef struct {
    MessageFrame *top; /* while another thread runs */
    UInt stray_returns;
    Bool is_switched;
    MessageFrame frames[1 + MAX_FRAMES];
} ShadowStack;

typedef struct ParkedStack ParkedStack;

typedef struct {
    VgHashNode node; /* keyed by a frame's slot */
    ParkedStack *stack;
} ParkedSlot;

struct ParkedStack {
    ParkedSlot slots[NEAR_FRAMES];
    SizeT slot_count, frame_count;
    MessageFrame frames[];
};

static struct {
    ShadowStack **stacks; /* by thread */
    ShadowStack *running;
    MessageFrame *top;
    MessageFrame *lowest; /* that the top has been, for shadow_stack_take_lasting */
    VgHashTable *parked;
} shadow;

MessageFrame *const *shadow_stack_top(void)
{
    return &shadow.top;
}

void shadow_stack_clear(ThreadId thread)
{
    if (!shadow.stacks) {
        shadow.stacks = VG_(calloc)("tracer.stacks", VG_N_THREADS, sizeof(ShadowStack *));
        shadow.parked = VG_(HT_construct)("tracer.parked");
    }
    if (!shadow.stacks[thread])
        shadow.stacks[thread] = VG_(malloc)("tracer.stack", sizeof(ShadowStack));
    ShadowStack *stack = shadow.stacks[thread];
    stack->top = stack->frames;
    stack->is_switched = False;
    *stack->top = (MessageFrame){.stack_slot = UINT64_MAX};
}

void shadow_stack_switch(ThreadId thread)
{
    if (shadow.running)
        shadow.running->top = shadow.top;
    shadow.running = shadow.stacks[thread];
    shadow.top = shadow.running->top;
    shadow.lowest = shadow.running->frames;
}

static void pop_frames(Addr stack_slot)
{
    while (shadow.top->stack_slot <= stack_slot)
        shadow.top--;
    shadow.lowest = VG_MIN(shadow.lowest, shadow.top);
}

/* A coroutine may begin with a return, and end with one. More show that it had callers. */
void shadow_stack_return(Addr stack_slot, UWord result)
{
    allocations_return(stack_slot, result);
    ShadowStack *stack = shadow.running;
    if (shadow.top == stack->frames && stack->is_switched && ++stack->stray_returns == 3)
        channel_report(INCIDENT_CALLS_LOST, 0);
    pop_frames(stack_slot);
}

void shadow_stack_call(Addr stack_slot, Addr target, UWord mark)
{
    pop_frames(stack_slot);
    if (shadow.top == shadow.running->frames + MAX_FRAMES)
        return;
    UInt inside = shadow.top->inside | (mark & 1);
    *++shadow.top = (MessageFrame){stack_slot, target, mark / 2, inside};
}

Bool shadow_stack_unwind(Addr stack)
{
    const MessageFrame *before = shadow.top;
    pop_frames(stack - 1);
    return shadow.top != before;
}

/* Takes the stack that has a frame at `stack_slot` off the table, if there is one. */
static ParkedStack *unpark(Addr stack_slot)
{
    const ParkedSlot *found = VG_(HT_lookup)(shadow.parked, stack_slot);
    for (SizeT i = 0; found && i < found->stack->slot_count; i++)
        VG_(HT_remove)(shadow.parked, found->stack->slots[i].node.key);
    return found ? found->stack : NULL;
}

/* Whatever was parked in the same place has ended. */
static void park(void)
{
    SizeT count = shadow.top - shadow.running->frames + 1;
    if (count == 1)
        return;
    ParkedStack *stack = VG_(malloc)("tracer.parked", sizeof *stack + count * sizeof(MessageFrame));
    stack->slot_count = VG_MIN(count - 1, NEAR_FRAMES);
    stack->frame_count = count;
    VG_(memcpy)(stack->frames, shadow.running->frames, count * sizeof(MessageFrame));
    for (SizeT i = 0; i < stack->slot_count; i++) {
        stack->slots[i] = (ParkedSlot){{NULL, (shadow.top - i)->stack_slot}, stack};
        VG_(free)(unpark(stack->slots[i].node.key));
        VG_(HT_add_node)(shadow.parked, &stack->slots[i]);
    }
}

/* Registers may be saved below the innermost frame. Just below an outer one lie its variables, and
 * so may the top of a new stack. */
static ParkedStack *unpark_near(Addr stack_slot)
{
    ParkedStack *parked = NULL;
    for (Addr distance = 0; !parked && distance <= NEAR_BYTES; distance += sizeof(Addr)) {
        const ParkedSlot *above = VG_(HT_lookup)(shadow.parked, stack_slot + distance);
        parked = unpark(above && above == above->stack->slots ? stack_slot + distance
                                                              : stack_slot - distance);
    }
    return parked;
}

/* `parked` is NULL for a new stack. */
static void take_up_stack(ParkedStack *parked, Addr stack_slot)
{
    park();
    ShadowStack *stack = shadow.running;
    stack->is_switched = True;
    stack->stray_returns = 0;
    shadow.top = shadow.lowest = stack->frames;
    shadow.top->inside = 0;
    if (!parked)
        return;
    VG_(memcpy)(stack->frames, parked->frames, parked->frame_count * sizeof(MessageFrame));
    shadow.top += parked->frame_count - 1;
    pop_frames(stack_slot - 1);
    VG_(free)(parked);
}

/* It may have gone up within the innermost frame, or back to where an open call was made. */
static Bool is_on_this_stack(Addr before, Addr stack_slot)
{
    const MessageFrame *frame = shadow.top, *start = shadow.running->frames;
    if (stack_slot + NEAR_BYTES < before)
        return False;
    if (frame == start)
        return stack_slot <= before + NEAR_BYTES;
    if (stack_slot <= frame->stack_slot)
        return True;
    while (frame > start && frame->stack_slot + NEAR_BYTES < stack_slot)
        frame--;
    return frame > start && frame->stack_slot <= stack_slot + sizeof(Addr);
}

/* A place inside an outer frame is either the target of a longjmp, or an array that serves as a new
 * coroutine's stack. Only the former is reached by a jump. */
UWord shadow_stack_move(Addr before, Addr after, UWord jumps)
{
    Addr stack_slot = after - sizeof(Addr);
    if (is_on_this_stack(before, stack_slot))
        return False;
    ParkedStack *parked = unpark_near(stack_slot);
    const MessageFrame *outermost = shadow.running->frames + 1;
    if (!parked && jumps && shadow.top >= outermost && before < after &&
        stack_slot <= outermost->stack_slot)
        return False;
    take_up_stack(parked, stack_slot);
    return True;
}

SizeT shadow_stack_take_lasting(void)
{
    SizeT count = shadow.lowest - shadow.running->frames;
    shadow.lowest = shadow.top;
    return count;
}

const MessageFrame *shadow_stack_frames(SizeT *depth)
{
    *depth = shadow.top - shadow.running->frames;
    return shadow.running->frames + 1;
}
