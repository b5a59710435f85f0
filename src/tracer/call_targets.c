/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts the targets of each computed call, and of each computed jump that could be a tail call.
 * perfcast knows those of the direct ones from the code. */
#include "tracer/tracer.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_hashtable.h"
#include "pub_tool_mallocfree.h"

enum { MARK_BITS = 23 };

typedef struct {
    VgHashNode node; /* keyed by its target and its mark */
    MessageTarget sent;
} CountedTarget;

static VgHashTable *targets;

void call_targets_start(void)
{
    targets = VG_(HT_construct)("tracer.targets");
}

/* A new one is sent at once, so that perfcast knows where a stub leads. */
void call_targets_count(UWord mark, Addr target)
{
    const MessageFrame *top = *shadow_stack_top();
    mark |= top->inside;
    UWord key = target << MARK_BITS ^ mark;
    CountedTarget *counted = VG_(HT_lookup)(targets, key);
    if (!counted) {
        counted = VG_(malloc)("tracer.target", sizeof *counted);
        *counted = (CountedTarget){{NULL, key}, {mark, target, top->target, 0}};
        VG_(HT_add_node)(targets, counted);
        channel_send(MESSAGE_TARGET, &counted->sent, sizeof counted->sent);
    }
    counted->sent.count++;
}

void call_targets_send(void)
{
    VG_(HT_ResetIter)(targets);
    for (CountedTarget *counted; (counted = VG_(HT_Next)(targets)); counted->sent.count = 0)
        channel_send(MESSAGE_TARGET, &counted->sent, sizeof counted->sent);
}

void call_targets_forget(Addr start, SizeT size)
{
    const NSegment *segment = VG_(am_find_nsegment)(start);
    if (!segment || (segment->kind != SkFileC && !segment->hasX))
        return;
    VG_(HT_ResetIter)(targets);
    for (CountedTarget *counted; (counted = VG_(HT_Next)(targets));) {
        if (counted->sent.target - start >= size)
            continue;
        channel_send(MESSAGE_TARGET, &counted->sent, sizeof counted->sent);
        VG_(HT_remove_at_Iter)(targets);
        VG_(free)(counted);
    }
}
