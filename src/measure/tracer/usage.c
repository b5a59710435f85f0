/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the timing model cannot see: the kernel's work for the program, and its threads.
 *
 * Most of a traced process's system time is Valgrind's and our socket's. So page faults count only
 * while the program's code runs, and its system calls are timed one by one. */
#include "measure/tracer/kernel.h"
#include "measure/tracer/tracer.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

/* Threads that take turns within so many blocks, a few of Valgrind's time slices, are taken to run
 * side by side natively. One that merely takes over from another is not. */
enum { BLOCKS_PER_ROUND = 400 * 1000 };

typedef struct {
    ULong round, blocks_in_round;
} ThreadUsage;

static struct {
    Bool focus;
    ThreadUsage *threads;
    Long slice_faults;
    ULong slice_blocks;
    ULong round, round_blocks, busiest_blocks;
    StreamUsage unsent;
} usage;

static Long page_faults(void)
{
    enum { THIS_THREAD = 1 /* RUSAGE_THREAD */ };
    struct vki_rusage used = {.ru_minflt = 0};
    KERNEL_CALL(__NR_getrusage, THIS_THREAD, (Word)&used);
    return used.ru_minflt + used.ru_majflt;
}

void usage_start(Bool focus)
{
    usage.focus = focus;
    usage.threads = VG_(calloc)("tracer.usage", VG_N_THREADS, sizeof(ThreadUsage));
}

void usage_begin_slice(ULong blocks)
{
    usage.slice_blocks = blocks;
    usage.slice_faults = page_faults();
}

static void end_round(void)
{
    usage.unsent.blocks += usage.round_blocks;
    usage.unsent.parallel_blocks += usage.round_blocks - usage.busiest_blocks;
    usage.round_blocks = usage.busiest_blocks = 0;
    usage.round++;
}

void usage_end_slice(ThreadId thread, ULong blocks)
{
    if (!usage.focus || (*frames_top())->inside)
        usage.unsent.page_faults += page_faults() - usage.slice_faults;
    ThreadUsage *own = &usage.threads[thread];
    if (own->round != usage.round)
        own->blocks_in_round = 0;
    own->round = usage.round;
    own->blocks_in_round += blocks - usage.slice_blocks;
    usage.round_blocks += blocks - usage.slice_blocks;
    usage.busiest_blocks = VG_MAX(usage.busiest_blocks, own->blocks_in_round);
    if (usage.round_blocks >= BLOCKS_PER_ROUND)
        end_round();
}

void usage_send(void)
{
    end_round();
    usage.unsent.call_nanoseconds = call_times_take();
    channel_send(MESSAGE_USAGE, &usage.unsent, sizeof usage.unsent);
    usage.unsent = (StreamUsage){0};
}
