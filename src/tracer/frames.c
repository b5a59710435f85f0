/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A shadow of each thread's stack. A frame is over once a call or return uses its slot or a higher
 * one, so the shadow catches up after a longjmp or an exception.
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

/* Frame 0 stands for the start of the thread or coroutine, and is never over. */
typedef struct {
    MessageFrame *top; /* while another thread runs */
    UInt stray_returns;
    Bool is_switched;
    MessageFrame frames[1 + MAX_FRAMES];
} Stack;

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
    Stack **stacks; /* by thread */
    Stack *running;
    MessageFrame *top;
    VgHashTable *parked;
} shadow;

MessageFrame *const *frames_top(void)
{
    return &shadow.top;
}

void frames_clear(ThreadId thread)
{
    if (!shadow.stacks) {
        shadow.stacks = VG_(calloc)("tracer.stacks", VG_N_THREADS, sizeof(Stack *));
        shadow.parked = VG_(HT_construct)("tracer.parked");
    }
    if (!shadow.stacks[thread])
        shadow.stacks[thread] = VG_(malloc)("tracer.stack", sizeof(Stack));
    Stack *stack = shadow.stacks[thread];
    stack->top = stack->frames;
    stack->is_switched = False;
    *stack->top = (MessageFrame){.slot = UINT64_MAX};
}

void frames_switch(ThreadId thread)
{
    if (shadow.running)
        shadow.running->top = shadow.top;
    shadow.running = shadow.stacks[thread];
    shadow.top = shadow.running->top;
}

static void pop_frames(Addr slot)
{
    while (shadow.top->slot <= slot)
        shadow.top--;
}

/* A coroutine may begin with a return, and end with one. More show that it had callers. */
void frames_return(Addr slot)
{
    Stack *stack = shadow.running;
    if (shadow.top == stack->frames && stack->is_switched && ++stack->stray_returns == 3)
        channel_report(INCIDENT_CALLS_LOST, 0);
    pop_frames(slot);
}

void frames_call(Addr slot, Addr target, UWord mark)
{
    pop_frames(slot);
    if (shadow.top == shadow.running->frames + MAX_FRAMES)
        return;
    UInt inside = shadow.top->inside | (mark & 1);
    *++shadow.top = (MessageFrame){slot, target, mark / 2, inside};
}

/* Takes the stack that has a frame at `slot` off the table, if there is one. */
static ParkedStack *unpark(Addr slot)
{
    const ParkedSlot *found = VG_(HT_lookup)(shadow.parked, slot);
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
        stack->slots[i] = (ParkedSlot){{NULL, (shadow.top - i)->slot}, stack};
        VG_(free)(unpark(stack->slots[i].node.key));
        VG_(HT_add_node)(shadow.parked, &stack->slots[i]);
    }
}

/* Registers may be saved below the innermost frame. Just below an outer one lie its variables, and
 * so may the top of a new stack. */
static ParkedStack *unpark_near(Addr slot)
{
    ParkedStack *parked = NULL;
    for (Addr distance = 0; !parked && distance <= NEAR_BYTES; distance += sizeof(Addr)) {
        const ParkedSlot *above = VG_(HT_lookup)(shadow.parked, slot + distance);
        parked = unpark(above && above == above->stack->slots ? slot + distance : slot - distance);
    }
    return parked;
}

/* `parked` is NULL for a new stack. */
static void take_up_stack(ParkedStack *parked, Addr slot)
{
    park();
    Stack *stack = shadow.running;
    stack->is_switched = True;
    stack->stray_returns = 0;
    shadow.top = stack->frames;
    shadow.top->inside = 0;
    if (!parked)
        return;
    VG_(memcpy)(stack->frames, parked->frames, parked->frame_count * sizeof(MessageFrame));
    shadow.top += parked->frame_count - 1;
    pop_frames(slot - 1);
    VG_(free)(parked);
}

/* It may have gone up within the innermost frame, or back to where an open call was made. */
static Bool is_on_this_stack(Addr before, Addr slot)
{
    const MessageFrame *frame = shadow.top, *start = shadow.running->frames;
    if (slot + NEAR_BYTES < before)
        return False;
    if (frame == start)
        return slot <= before + NEAR_BYTES;
    if (slot <= frame->slot)
        return True;
    while (frame > start && frame->slot + NEAR_BYTES < slot)
        frame--;
    return frame > start && frame->slot <= slot + sizeof(Addr);
}

/* A place inside an outer frame is either the target of a longjmp, or an array that serves as a new
 * coroutine's stack. Only the first is reached by a jump. */
UWord frames_move(Addr before, Addr after, UWord jumps)
{
    Addr slot = after - sizeof(Addr);
    if (is_on_this_stack(before, slot))
        return False;
    ParkedStack *parked = unpark_near(slot);
    const MessageFrame *outermost = shadow.running->frames + 1;
    if (!parked && jumps && shadow.top >= outermost && before < after && slot <= outermost->slot)
        return False;
    take_up_stack(parked, slot);
    return True;
}

void frames_send(void)
{
    const MessageFrame *start = shadow.running->frames;
    channel_send(MESSAGE_FRAMES, start + 1, (shadow.top - start) * sizeof *start);
}
