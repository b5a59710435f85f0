/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times the program's system calls where Valgrind hands them to the kernel, which leaves out its
 * own work around them. The thread's CPU clock costs more to read than a brief call takes, so such
 * a call is timed by the time-stamp counter. A longer one may have slept, so it is timed by that
 * clock. */
#include "tracer/kernel.h"
#include "tracer/tracer.h"

#include "pub_tool_libcbase.h"

enum { BRIEF_TICKS = 30 * 1000, NO_CALL = -1 };

typedef struct {
    Long nanoseconds, ticks;
} ClockReading;

/* Threads that block come here without Valgrind's lock, so the sums are atomic. */
static struct {
    Word call; /* the number of the one that is to be timed */
    Bool focus;
    Long empty_call, mask_changes; /* in ticks */
    UInt blocking_calls;
    ClockReading first; /* by the wall clock */
    ClockReading unsent;
} times = {.call = NO_CALL};

static Long read_ticks(void)
{
    return (Long)__builtin_ia32_rdtsc();
}

static ClockReading read_clock(Int clock)
{
    struct vki_timespec now = {0, 0};
    KERNEL_CALL(__NR_clock_gettime, clock, (Word)&now);
    return (ClockReading){now.tv_sec * 1000000000L + now.tv_nsec, read_ticks()};
}

void syscall_times_start(Bool focus)
{
    enum { TRIES = 32 };
    times.focus = focus;
    times.first = read_clock(VKI_CLOCK_MONOTONIC);
    times.empty_call = BRIEF_TICKS;
    for (Int try = 0; try < TRIES; try++) {
        vki_sigset_t mask = {{0}};
        Long start = read_ticks();
        KERNEL_CALL(__NR_rt_sigprocmask, VKI_SIG_BLOCK, (Word)&mask, 0, sizeof mask);
        Long taken = read_ticks() - start;
        times.empty_call = VG_MIN(times.empty_call, taken);
    }
    times.mask_changes = 2 * times.empty_call;
}

static Bool takes_native_time(Word number)
{
    switch (number) {
    /* Natively these do not enter the kernel. */
    case __NR_clock_gettime:
    case __NR_clock_getres:
    case __NR_gettimeofday:
    case __NR_time:
    case __NR_getcpu:
    /* These copy or load all of Valgrind too. */
    case __NR_clone:
    case __NR_fork:
    case __NR_vfork:
    case __NR_execve:
    case __NR_execveat:
    case __NR_wait4:
    case __NR_waitid:
    /* A slower run waits more often, and threads also wait for Valgrind's lock. */
    case __NR_futex:
    case __NR_sched_yield:
    case __NR_nanosleep:
    case __NR_clock_nanosleep:
        return False;
    default:
        return True;
    }
}

void syscall_times_begin(UInt number)
{
    Bool is_measured = !times.focus || (*shadow_stack_top())->inside;
    times.call = is_measured && takes_native_time(number) ? (Word)number : NO_CALL;
}

void syscall_times_end(void)
{
    times.call = NO_CALL;
}

/* The cost of Valgrind's two changes of the signal mask depends on how cold tracing has left the
 * caches, so it is timed now and then in the same place. Of the signals, only a few such as SIGFPE
 * are unblocked. */
static void time_mask_changes(void)
{
    enum { CALLS_PER_TRY = 32, SMOOTHING = 8 };
    if (times.blocking_calls++ % CALLS_PER_TRY != 0)
        return;
    vki_sigset_t one = {{1UL << (VKI_SIGFPE - 1)}}, old;
    Long start = read_ticks();
    KERNEL_CALL(__NR_rt_sigprocmask, VKI_SIG_BLOCK, (Word)&one, (Word)&old, sizeof old);
    KERNEL_CALL(__NR_rt_sigprocmask, VKI_SIG_SETMASK, (Word)&old, 0, sizeof old);
    Long taken = read_ticks() - start;
    if (taken < BRIEF_TICKS)
        times.mask_changes += (taken - times.mask_changes) / SMOOTHING;
}

/* `overhead` is Valgrind's, in ticks. */
static void add_call(ClockReading start, Long overhead)
{
    Long ticks = read_ticks() - start.ticks;
    if (ticks < BRIEF_TICKS)
        __atomic_add_fetch(&times.unsent.ticks, VG_MAX(ticks - overhead, times.empty_call),
                           __ATOMIC_RELAXED);
    else
        __atomic_add_fetch(&times.unsent.nanoseconds,
                           read_clock(VKI_CLOCK_THREAD_CPUTIME_ID).nanoseconds - start.nanoseconds,
                           __ATOMIC_RELAXED);
}

/* This makes Valgrind's own calls, and those of the program's that cannot block. */
typedef SysRes QuickCall(UWord number, UWord a, UWord b, UWord c, UWord d, UWord e, UWord f,
                         UWord g, UWord h);
QuickCall make_quick_call WRAPPED(vgPlain_do_syscall);
QuickCall time_quick_call WRAPS(vgPlain_do_syscall);
SysRes time_quick_call(UWord number, UWord a, UWord b, UWord c, UWord d, UWord e, UWord f, UWord g,
                       UWord h)
{
    if (times.call != (Word)number)
        return make_quick_call(number, a, b, c, d, e, f, g, h);
    ClockReading start = read_clock(VKI_CLOCK_THREAD_CPUTIME_ID);
    SysRes result = make_quick_call(number, a, b, c, d, e, f, g, h);
    add_call(start, 0);
    return result;
}

/* This changes the signal mask before and after. Another thread may be running by now, in which
 * case the call counts unless one function is measured. */
typedef UWord BlockingCall(Word number, void *state, const void *mask, const void *after,
                           Word size);
BlockingCall make_blocking_call WRAPPED(vgModuleLocal_do_syscall_for_client_WRK);
BlockingCall time_blocking_call WRAPS(vgModuleLocal_do_syscall_for_client_WRK);
UWord time_blocking_call(Word number, void *state, const void *mask, const void *after, Word size)
{
    if (times.focus ? times.call != number : !takes_native_time(number))
        return make_blocking_call(number, state, mask, after, size);
    time_mask_changes();
    ClockReading start = read_clock(VKI_CLOCK_THREAD_CPUTIME_ID);
    UWord result = make_blocking_call(number, state, mask, after, size);
    add_call(start, times.mask_changes);
    return result;
}

ULong syscall_times_take(void)
{
    ClockReading now = read_clock(VKI_CLOCK_MONOTONIC);
    Double tick = (Double)(now.nanoseconds - times.first.nanoseconds) /
                  (Double)VG_MAX(now.ticks - times.first.ticks, 1);
    Long ticks = __atomic_exchange_n(&times.unsent.ticks, 0, __ATOMIC_RELAXED);
    return __atomic_exchange_n(&times.unsent.nanoseconds, 0, __ATOMIC_RELAXED) +
           (Long)(tick * (Double)ticks);
}
