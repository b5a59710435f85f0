/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind does SSE and AVX arithmetic in the default mode, whatever the program has put in MXCSR.
 * Many programs ask for another mode and never depend on it, as all do that link with -ffast-math.
 * But their arithmetic runs on the real CPU, whose flags show whether a result was inexact or a
 * denormal came up while that mattered. Conversions clear the flags, so we look often. */
#include "tracer/tracer.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_machine.h"

/* The fields of MXCSR. */
enum {
    FLAG_DENORMAL = 1 << 1,
    FLAG_UNDERFLOW = 1 << 4,
    FLAG_INEXACT = 1 << 5,
    ALL_FLAGS = 0x3f,
    DENORMALS_ARE_ZERO = 1 << 6,
    MASK_SHIFT = 7,
    ROUNDING = 3 << 13,
    FLUSH_TO_ZERO = 1 << 15,
};

/* The flags that would show each difference. Valgrind keeps only the rounding mode, so a program
 * cannot restore the others, and they hold from when it first asks. */
static struct {
    UInt rounding, flushing, traps;
} watched;

/* Watching for denormals slows every product, so a few of them go unseen. */
enum { CHECKS_BEFORE_WATCHING = 64 };
static UInt checks_with_denormals;

void float_modes_check(void)
{
    UInt flags = __builtin_ia32_stmxcsr();
    if (flags & (FLAG_DENORMAL | FLAG_UNDERFLOW) &&
        checks_with_denormals < CHECKS_BEFORE_WATCHING) {
        checks_with_denormals++;
        __builtin_ia32_ldmxcsr(flags & ~ALL_FLAGS);
    }
    if (flags & watched.rounding)
        channel_report(INCIDENT_ROUNDING_IGNORED, 0);
    if (flags & watched.flushing)
        channel_report(INCIDENT_DENORMALS_KEPT, 0);
    if (flags & watched.traps)
        channel_report(INCIDENT_TRAP_IGNORED, 0);
}

Bool float_modes_has_denormals(void)
{
    return checks_with_denormals == CHECKS_BEFORE_WATCHING && !watched.flushing;
}

void float_modes_set(UWord mode)
{
    float_modes_check();
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() & ~ALL_FLAGS);
    watched.rounding = mode & ROUNDING ? FLAG_INEXACT : 0;
    if (mode & (FLUSH_TO_ZERO | DENORMALS_ARE_ZERO))
        watched.flushing = FLAG_DENORMAL | FLAG_UNDERFLOW;
    watched.traps |= ~mode >> MASK_SHIFT & ALL_FLAGS;
}

void float_modes_resume(ThreadId thread)
{
    ULong rounding;
    VG_(get_shadow_regs_area)
    (thread, (UChar *)&rounding, 0, offsetof(VexGuestAMD64State, guest_SSEROUND), sizeof rounding);
    watched.rounding = rounding ? FLAG_INEXACT : 0;
}
