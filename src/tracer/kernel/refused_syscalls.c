/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind fails every system call that is newer than itself. Those that leave the mappings, the
 * signal handlers and the threads alone need nothing of it, so they go to the kernel as they are.
 * The other refusals are reported, but for those that the C library works around. */
#include "tracer/kernel/direct_call.h"
#include "tracer/tracer.h"

/* By number, since the Valgrind that lacks one has no name for it either. */
static const UShort harmless[] = {
    136, /* ustat */
    139, /* sysfs */
    171, /* setdomainname */
    308, /* setns */
    325, /* mlock2 */
    424, /* pidfd_send_signal */
    434, /* pidfd_open */
    437, /* openat2 */
    438, /* pidfd_getfd */
    440, /* process_madvise */
    447, /* memfd_secret */
    449, /* futex_waitv */
    451, /* cachestat */
    452, /* fchmodat2 */
    454, /* futex_wake */
    455, /* futex_wait */
    456, /* futex_requeue */
    457, /* statmount */
    458, /* listmount */
    463, /* setxattrat */
    464, /* getxattrat */
    465, /* listxattrat */
    466, /* removexattrat */
    468, /* file_getattr */
    469, /* file_setattr */
};

/* As in Valgrind's table of system calls. */
typedef struct {
    void (*before)(ThreadId thread, void *layout, void *arguments, void *status, UWord *flags);
    void *after;
} CallHandlers;

enum { MAY_BLOCK = 1 << 1, MAY_RAISE_SIGNALS = 1 << 3 };

/* What was refused, and has not been tried another way yet. */
static struct {
    Bool heap, clone3;
} refused;

static void hand_to_kernel(ThreadId thread, void *layout, void *arguments, void *status,
                           UWord *flags)
{
    (void)thread, (void)layout, (void)arguments, (void)status;
    *flags |= MAY_BLOCK | MAY_RAISE_SIGNALS;
}

const CallHandlers *valgrinds_handlers(UInt number) WRAPPED(vgModuleLocal_get_linux_syscall_entry);
const CallHandlers *find_handlers(UInt number) WRAPS(vgModuleLocal_get_linux_syscall_entry);
const CallHandlers *find_handlers(UInt number)
{
    static const CallHandlers direct = {hand_to_kernel, NULL};
    const CallHandlers *handlers = valgrinds_handlers(number);
    for (SizeT i = 0; !handlers && i < sizeof harmless / sizeof *harmless; i++)
        if (harmless[i] == number)
            handlers = &direct;
    if (!handlers)
        channel_report(INCIDENT_CALL_REFUSED, number);
    return handlers;
}

void refused_syscalls_expect_mapping(void)
{
    refused.heap = True;
}

static Bool sets_descriptor_limit(UInt number, const UWord *arguments)
{
    return (number == __NR_setrlimit && arguments[0] == VKI_RLIMIT_NOFILE) ||
           (number == __NR_prlimit64 && arguments[1] == VKI_RLIMIT_NOFILE && arguments[2]);
}

void refused_syscalls_check(UInt number, const UWord *arguments, SysRes result)
{
    UWord failure = sr_isError(result) ? sr_Err(result) : 0;
    if (number == __NR_mmap)
        refused.heap = False;
    else if (number == __NR_clone3 || number == __NR_clone || number == __NR_fork)
        refused.clone3 = failure == VKI_ENOSYS;
    else if (failure == VKI_EMFILE ||
             (failure == VKI_EPERM && sets_descriptor_limit(number, arguments)))
        channel_report(INCIDENT_DESCRIPTOR_LIMIT, 0);
}

void refused_syscalls_finish(void)
{
    if (refused.heap)
        channel_report(INCIDENT_HEAP_FULL, 0);
    if (refused.clone3)
        channel_report(INCIDENT_CALL_REFUSED, __NR_clone3);
}
