/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives a steady run the same time and the same random bytes whenever and wherever it runs, so that
 * its hash seeds, and with them its work, do not change.
 *
 * The kernel answers each call as usual, and the answer is then overwritten. Every clock starts at
 * one instant, and moves by a step with each reading and by each wait that runs out. */
#include "tracer/kernel/direct_call.h"
#include "tracer/tracer.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

enum { SECOND = 1000 * 1000 * 1000, STEP = SECOND / 1000 };

typedef struct {
    Long began;                    /* by the real monotonic clock */
    struct vki_timespec *deadline; /* the program's, while it holds a real time; or NULL */
    struct vki_timespec given;
} Wait;

static struct {
    Wait *waits;  /* by thread; NULL unless the run is steady */
    Long elapsed; /* in nanoseconds */
    ULong seed, stamps;
} steady;

/* SplitMix64. */
static ULong next_random(void)
{
    ULong word = steady.seed += 0x9e3779b97f4a7c15ULL;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9ULL;
    word = (word ^ word >> 27) * 0x94d049bb133111ebULL;
    return word ^ word >> 31;
}

static void *pointer_to(UWord address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static void fill_at_random(UWord address, SizeT size)
{
    for (SizeT i = 0; i < size; i++)
        ((UChar *)pointer_to(address))[i] = (UChar)next_random();
}

/* The auxiliary vector follows the environment. */
void steady_start(void)
{
    enum { RANDOM_BYTES_KEY = 25, RANDOM_BYTES = 16 };
    steady.waits = VG_(calloc)("tracer.waits", VG_N_THREADS, sizeof *steady.waits);
    const UWord *word = (const UWord *)VG_(client_envp);
    while (*word++)
        continue;
    for (; word[0]; word += 2)
        if (word[0] == RANDOM_BYTES_KEY)
            fill_at_random(word[1], RANDOM_BYTES);
}

void steady_start_child(void)
{
    steady.seed = ~steady.seed;
}

static Long start_of(UWord clock)
{
    enum { COARSE_REALTIME = 5, REALTIME_ALARM = 8, ATOMIC_TIME = 11 };
    Bool is_date = clock == VKI_CLOCK_REALTIME || clock == COARSE_REALTIME ||
                   clock == REALTIME_ALARM || clock == ATOMIC_TIME;
    return is_date ? (Long)STEADY_EPOCH * SECOND : 0;
}

static Long read_clock(UWord clock)
{
    return start_of(clock) + (steady.elapsed += STEP);
}

static Long read_real_clock(UWord clock)
{
    struct vki_timespec time = {0, 0};
    KERNEL_CALL(__NR_clock_gettime, clock, (Word)&time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static struct vki_timespec as_timespec(Long time)
{
    return (struct vki_timespec){time / SECOND, time % SECOND};
}

static struct vki_timeval as_timeval(Long time)
{
    return (struct vki_timeval){time / SECOND, time % SECOND / 1000};
}

static void restore_deadline(Wait *wait)
{
    if (wait->deadline)
        *wait->deadline = wait->given;
    wait->deadline = NULL;
}

/* The kernel would take a deadline on our clock to have passed long ago. */
static void move_deadline(Wait *wait, UWord address, UWord clock)
{
    if (!address || !VG_(am_is_valid_for_client)(address, sizeof wait->given, VKI_PROT_WRITE))
        return;
    wait->deadline = pointer_to(address);
    wait->given = *wait->deadline;
    if ((ULong)wait->given.tv_sec >> 32 == 0 && (ULong)wait->given.tv_nsec < SECOND)
        *wait->deadline = as_timespec(VG_MAX(wait->given.tv_sec * SECOND + wait->given.tv_nsec -
                                                 start_of(clock) - steady.elapsed,
                                             0) +
                                      read_real_clock(clock));
}

static Bool is_wait(UInt number)
{
    return number == __NR_nanosleep || number == __NR_clock_nanosleep || number == __NR_poll ||
           number == __NR_ppoll || number == __NR_select || number == __NR_pselect6 ||
           number == __NR_epoll_wait || number == __NR_epoll_pwait || number == __NR_futex;
}

void steady_begin_call(ThreadId thread, UInt number, const UWord *arguments)
{
    enum { ABSOLUTE = 1, FUTEX_COMMAND = 0x7f };
    if (!steady.waits)
        return;
    Wait *wait = &steady.waits[thread];
    restore_deadline(wait); /* of a call that a signal has restarted */
    if (is_wait(number))
        wait->began = read_real_clock(VKI_CLOCK_MONOTONIC);
    if (number == __NR_clock_nanosleep && arguments[1] & ABSOLUTE)
        move_deadline(wait, arguments[2], arguments[0]);
    if (number == __NR_futex && (arguments[1] & FUTEX_COMMAND) == VKI_FUTEX_WAIT_BITSET)
        move_deadline(wait, arguments[3],
                      arguments[1] & VKI_FUTEX_CLOCK_REALTIME ? VKI_CLOCK_REALTIME
                                                              : VKI_CLOCK_MONOTONIC);
    if (number == __NR_clone || number == __NR_fork || number == __NR_vfork)
        next_random(); /* so that no two children draw the same bytes */
}

static Bool is_random_device(Int descriptor)
{
    enum { RANDOM = 0x108, URANDOM = 0x109 };
    struct vg_stat status;
    return VG_(fstat)(descriptor, &status) == 0 && VKI_S_ISCHR(status.mode) &&
           (status.rdev == RANDOM || status.rdev == URANDOM);
}

static void replace_result(ThreadId thread, Long result)
{
    VG_(set_shadow_regs_area)
    (thread, 0, offsetof(VexGuestAMD64State, guest_RAX), sizeof result, (const UChar *)&result);
}

static void replace_answer(ThreadId thread, UInt number, const UWord *arguments, UWord result)
{
    enum { CLOCK_TICK = SECOND / 100 };
    if (number == __NR_clock_gettime) {
        *(struct vki_timespec *)pointer_to(arguments[1]) = as_timespec(read_clock(arguments[0]));
    } else if (number == __NR_gettimeofday && arguments[0]) {
        *(struct vki_timeval *)pointer_to(arguments[0]) =
            as_timeval(read_clock(VKI_CLOCK_REALTIME));
    } else if (number == __NR_time) {
        Long seconds = read_clock(VKI_CLOCK_REALTIME) / SECOND;
        replace_result(thread, seconds);
        if (arguments[0])
            *(Long *)pointer_to(arguments[0]) = seconds;
    } else if (number == __NR_times) {
        Long ticks = read_clock(VKI_CLOCK_MONOTONIC) / CLOCK_TICK;
        replace_result(thread, ticks);
        if (arguments[0])
            *(struct vki_tms *)pointer_to(arguments[0]) = (struct vki_tms){.tms_utime = ticks};
    } else if (number == __NR_getrusage) {
        *(struct vki_rusage *)pointer_to(arguments[1]) =
            (struct vki_rusage){.ru_utime = as_timeval(read_clock(VKI_CLOCK_MONOTONIC))};
    } else if (number == __NR_getrandom) {
        fill_at_random(arguments[0], result);
    } else if (number == __NR_read && is_random_device((Int)arguments[0])) {
        fill_at_random(arguments[1], result);
    }
}

void steady_end_call(ThreadId thread, UInt number, const UWord *arguments, SysRes result)
{
    enum { TIMED_OUT = 110 };
    if (!steady.waits)
        return;
    Wait *wait = &steady.waits[thread];
    restore_deadline(wait);
    Bool failed = sr_isError(result);
    Bool ran_out = number == __NR_futex ? failed && sr_Err(result) == TIMED_OUT
                                        : !failed && sr_Res(result) == 0;
    if (is_wait(number) && ran_out)
        steady.elapsed += (read_real_clock(VKI_CLOCK_MONOTONIC) - wait->began) / STEP * STEP;
    if (!failed)
        replace_answer(thread, number, arguments, sr_Res(result));
}

ULong read_real_stamp(void) WRAPPED(amd64g_dirtyhelper_RDTSC);
ULong read_stamp(void) WRAPS(amd64g_dirtyhelper_RDTSC);
ULong read_stamp(void)
{
    enum { CYCLES_PER_NANOSECOND = 3, CYCLES_PER_READING = 1000 };
    return steady.waits
               ? CYCLES_PER_NANOSECOND * steady.elapsed + CYCLES_PER_READING * ++steady.stamps
               : read_real_stamp();
}

void read_real_stamp_and_core(VexGuestAMD64State *state) WRAPPED(amd64g_dirtyhelper_RDTSCP);
void read_stamp_and_core(VexGuestAMD64State *state) WRAPS(amd64g_dirtyhelper_RDTSCP);
void read_stamp_and_core(VexGuestAMD64State *state)
{
    read_real_stamp_and_core(state);
    if (!steady.waits)
        return;
    ULong stamp = read_stamp();
    state->guest_RAX = (UInt)stamp;
    state->guest_RDX = stamp >> 32;
    state->guest_RCX = 0;
}

/* Valgrind describes the same CPU on every host that has AVX2, but for a few features. Two of those
 * are the instructions that give random numbers. Older versions have no `has_lzcnt`. */
typedef void CpuDescriber(VexGuestAMD64State *state, ULong has_f16c, ULong has_rdrand,
                          ULong has_rdseed, ULong has_lzcnt);
CpuDescriber describe_as_valgrind_would WRAPPED(amd64g_dirtyhelper_CPUID_avx2);
CpuDescriber describe_cpu WRAPS(amd64g_dirtyhelper_CPUID_avx2);
void describe_cpu(VexGuestAMD64State *state, ULong has_f16c, ULong has_rdrand, ULong has_rdseed,
                  ULong has_lzcnt)
{
    describe_as_valgrind_would(state, has_f16c, has_rdrand && !steady.waits,
                               has_rdseed && !steady.waits, has_lzcnt);
}
