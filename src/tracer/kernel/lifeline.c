/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A process's first connection to perfcast is its lifeline. It stays open through every exec, and a
 * forked child opens its own before it drops its parent's, so perfcast always knows whether any
 * process is left. When perfcast's end closes, the kernel kills the process, even if it is asleep.
 *
 * What Valgrind cannot run, or what can no longer reach perfcast, runs untraced. */
#include "tracer/kernel/direct_call.h"
#include "tracer/tracer.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_xarray.h"

#include "pub_tool_clientstate.h"

/* From Valgrind's core. */
extern Int VG_(check_executable)(Bool *is_privileged, const HChar *path, Bool allow_privileged);

/* What must stay the same for a process to reach perfcast's socket, and Valgrind's files. */
typedef struct {
    ULong user, inodes[4];
} ProcessView;

static struct {
    Int lifeline;
    ProcessView first;
    HChar option[32];
} process;

static ProcessView read_view(void)
{
    static const HChar *const paths[] = {"/", "/proc/self/ns/net", "/proc/self/ns/user",
                                         "/proc/self/ns/mnt"};
    ProcessView found = {VG_(geteuid)(), {0}};
    for (SizeT i = 0; i < sizeof paths / sizeof *paths; i++) {
        struct vg_stat status;
        found.inodes[i] = sr_isError(VG_(stat)(paths[i], &status)) ? 0 : status.ino;
    }
    return found;
}

static Bool can_reach_perfcast(void)
{
    ProcessView now = read_view();
    return VG_(memcmp)(&now, &process.first, sizeof now) == 0;
}

/* The tracer that an exec starts gets our own options. */
static void hold_lifeline(Int descriptor)
{
    static const HChar name[] = "--lifeline=";
    process.lifeline = VG_(safe_fd)(descriptor);
    KERNEL_CALL(__NR_fcntl, process.lifeline, VKI_F_SETFD, 0);
    VG_(sprintf)(process.option, "%s%d", name, process.lifeline);
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        HChar **option = VG_(indexXA)(VG_(args_for_valgrind), i);
        if (VG_(strncmp)(*option, name, sizeof name - 1) == 0)
            *option = process.option;
    }
}

static Int open_lifeline(const HChar *socket)
{
    enum { SIGNAL_ON_EVENT = 020000 /* O_ASYNC */ };
    Int lifeline = channel_connect(socket);
    KERNEL_CALL(__NR_fcntl, lifeline, VKI_F_SETOWN, VG_(getpid)());
    KERNEL_CALL(__NR_fcntl, lifeline, VKI_F_SETSIG, VKI_SIGKILL);
    KERNEL_CALL(__NR_fcntl, lifeline, VKI_F_SETFL, SIGNAL_ON_EVENT);
    return lifeline;
}

static void announce_untraced(const HChar *path)
{
    KERNEL_CALL(__NR_sendto, process.lifeline, (Word)path, VG_(strlen)(path) + 1, NO_SIGPIPE);
}

void lifeline_start(const HChar *socket, Int lifeline)
{
    process.first = read_view();
    hold_lifeline(lifeline >= 0 ? lifeline : open_lifeline(socket));
    channel_open(socket, VG_(args_the_exename));
}

void lifeline_start_child(const HChar *socket)
{
    if (!can_reach_perfcast()) {
        channel_close();
        announce_untraced(VG_(args_the_exename));
        return;
    }
    Int own = open_lifeline(socket);
    VG_(close)(process.lifeline);
    hold_lifeline(own);
    channel_open(socket, VG_(args_the_exename));
}

static Bool is_32_bit(const HChar *path)
{
    static const HChar start[] = "\177ELF\1";
    HChar found[sizeof start - 1] = {0};
    Int file = VG_(fd_open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);
    if (file < 0)
        return False;
    VG_(read)(file, found, sizeof found);
    VG_(close)(file);
    return VG_(memcmp)(found, start, sizeof found) == 0;
}

/* Valgrind asks this before each exec. */
Bool traces_program(const HChar *path, const HChar **arguments)
    WRAPS(vgPlain_should_we_trace_this_child);
Bool traces_program(const HChar *path, const HChar **arguments)
{
    (void)arguments;
    address_space_pass_on_limit();
    Bool is_privileged;
    if (VG_(check_executable)(&is_privileged, path, False) != 0 && !is_privileged)
        return True;
    if (!is_privileged && !is_32_bit(path) && can_reach_perfcast())
        return True;
    announce_untraced(path);
    return False;
}

/* Valgrind calls this last, when a signal ends the program. */
void die_as_valgrind_would(Int signal) WRAPPED(vgPlain_kill_self);
void die(Int signal) WRAPS(vgPlain_kill_self);
void die(Int signal)
{
    channel_report(INCIDENT_FATAL_SIGNAL, signal);
    die_as_valgrind_would(signal);
}
