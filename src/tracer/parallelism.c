/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Estimates how much of a process's work would natively run in parallel with other work. Threads
 * that merely take over from one another must not count, so it is the lesser of two measures, both
 * in blocks.
 *
 * By intervals: in each interval of a few time slices, all but the busiest thread's work. This is
 * right for threads that follow one another, but too high for one job that often changes thread, as
 * a goroutine does.
 *
 * By paths: all but the longest chain of work, where a thread that is woken goes on from its waker.
 * This is right for such a job, but too high after a wait that needed no system call. */
#include "tracer/kernel/direct_call.h"
#include "tracer/tracer.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

enum { BLOCKS_PER_INTERVAL = 400 * 1000 };

typedef struct {
    ULong interval, blocks_in_interval;
    ULong path;
} ThreadWork;

static struct {
    ThreadWork *items;
    ULong interval, interval_blocks, busiest_blocks;
    ULong waker_path, longest_path;
    /* Since the last message: */
    ULong blocks, beside_busiest, on_longest_path;
} threads;

void parallelism_add_thread(ThreadId parent, ThreadId child)
{
    if (!threads.items)
        threads.items = VG_(calloc)("tracer.threads", VG_N_THREADS, sizeof(ThreadWork));
    threads.items[child] = (ThreadWork){0, 0, threads.items[parent].path};
}

static void end_interval(void)
{
    threads.beside_busiest += threads.interval_blocks - threads.busiest_blocks;
    threads.interval_blocks = threads.busiest_blocks = 0;
    threads.interval++;
}

void parallelism_note_work(ThreadId thread, ULong blocks)
{
    ThreadWork *own = &threads.items[thread];
    threads.blocks += blocks;
    own->path += blocks;
    if (own->path > threads.longest_path) {
        threads.on_longest_path += own->path - threads.longest_path;
        threads.longest_path = own->path;
    }
    own->blocks_in_interval =
        blocks + (own->interval == threads.interval ? own->blocks_in_interval : 0);
    own->interval = threads.interval;
    threads.interval_blocks += blocks;
    threads.busiest_blocks = VG_MAX(threads.busiest_blocks, own->blocks_in_interval);
    if (threads.interval_blocks >= BLOCKS_PER_INTERVAL)
        end_interval();
}

static Bool is_futex_wait(UInt number, const UWord *arguments)
{
    UWord operation = arguments[1] & ~(VKI_FUTEX_PRIVATE_FLAG | VKI_FUTEX_CLOCK_REALTIME);
    return number == __NR_futex &&
           (operation == VKI_FUTEX_WAIT || operation == VKI_FUTEX_WAIT_BITSET);
}

/* A thread's end wakes the one that joins it. */
void parallelism_begin_call(ThreadId thread, UInt number, const UWord *arguments)
{
    if (number == __NR_exit || (number == __NR_futex && !is_futex_wait(number, arguments)))
        threads.waker_path = threads.items[thread].path;
}

/* A thread that has slept or polled has waited for the time to pass, and so for all the others. */
void parallelism_end_call(ThreadId thread, UInt number, const UWord *arguments)
{
    ThreadWork *own = &threads.items[thread];
    if (is_futex_wait(number, arguments))
        own->path = VG_MAX(own->path, threads.waker_path);
    else if (number == __NR_nanosleep || number == __NR_clock_nanosleep ||
             number == __NR_epoll_wait || number == __NR_epoll_pwait)
        own->path = threads.longest_path;
}

void parallelism_take(MessageUsage *usage)
{
    end_interval();
    usage->blocks = threads.blocks;
    usage->parallel_blocks =
        VG_MIN(threads.beside_busiest, threads.blocks - threads.on_longest_path);
    threads.blocks = threads.beside_busiest = threads.on_longest_path = 0;
}
