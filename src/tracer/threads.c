/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Estimates how much of a process's work would natively run beside other work. Threads that merely
 * take over from one another must not count, so it is the lesser of two measures, both in blocks.
 *
 * By rounds: in each few time slices, all but the busiest thread's work. This sees through threads
 * that follow one another, but not through one job that often moves, as a goroutine does.
 *
 * By paths: all but the longest chain of work, where a thread that is woken goes on from its waker.
 * This sees through such a job, but not through a wait that turned out to need no system call. */
#include "tracer/kernel.h"
#include "tracer/tracer.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

enum { BLOCKS_PER_ROUND = 400 * 1000 };

typedef struct {
    ULong round, blocks_in_round;
    ULong path;
} Thread;

static struct {
    Thread *items;
    ULong round, round_blocks, busiest_blocks;
    ULong waker_path, longest_path;
    /* Since the last message: */
    ULong blocks, beside_busiest, on_longest_path;
} threads;

void threads_add(ThreadId parent, ThreadId child)
{
    if (!threads.items)
        threads.items = VG_(calloc)("tracer.threads", VG_N_THREADS, sizeof(Thread));
    threads.items[child] = (Thread){0, 0, threads.items[parent].path};
}

static void end_round(void)
{
    threads.beside_busiest += threads.round_blocks - threads.busiest_blocks;
    threads.round_blocks = threads.busiest_blocks = 0;
    threads.round++;
}

void threads_note_work(ThreadId thread, ULong blocks)
{
    Thread *own = &threads.items[thread];
    threads.blocks += blocks;
    own->path += blocks;
    if (own->path > threads.longest_path) {
        threads.on_longest_path += own->path - threads.longest_path;
        threads.longest_path = own->path;
    }
    own->blocks_in_round = blocks + (own->round == threads.round ? own->blocks_in_round : 0);
    own->round = threads.round;
    threads.round_blocks += blocks;
    threads.busiest_blocks = VG_MAX(threads.busiest_blocks, own->blocks_in_round);
    if (threads.round_blocks >= BLOCKS_PER_ROUND)
        end_round();
}

static Bool is_futex_wait(UInt number, const UWord *arguments)
{
    UWord operation = arguments[1] & ~(VKI_FUTEX_PRIVATE_FLAG | VKI_FUTEX_CLOCK_REALTIME);
    return number == __NR_futex &&
           (operation == VKI_FUTEX_WAIT || operation == VKI_FUTEX_WAIT_BITSET);
}

/* A thread's end wakes the one that joins it. */
void threads_begin_call(ThreadId thread, UInt number, const UWord *arguments)
{
    if (number == __NR_exit || (number == __NR_futex && !is_futex_wait(number, arguments)))
        threads.waker_path = threads.items[thread].path;
}

/* A thread that has slept or polled has waited for the time to pass, and so for all the others. */
void threads_end_call(ThreadId thread, UInt number, const UWord *arguments)
{
    Thread *own = &threads.items[thread];
    if (is_futex_wait(number, arguments))
        own->path = VG_MAX(own->path, threads.waker_path);
    else if (number == __NR_nanosleep || number == __NR_clock_nanosleep ||
             number == __NR_epoll_wait || number == __NR_epoll_pwait)
        own->path = threads.longest_path;
}

void threads_take(MessageUsage *usage)
{
    end_round();
    usage->blocks = threads.blocks;
    usage->parallel_blocks =
        VG_MIN(threads.beside_busiest, threads.blocks - threads.on_longest_path);
    threads.blocks = threads.beside_busiest = threads.on_longest_path = 0;
}
