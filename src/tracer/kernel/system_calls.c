/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells perfcast the kind and size of each system call. Nothing here reads a clock, so a run that
 * makes the same calls gets the same figures. */
#include "tracer/tracer.h"

#include "pub_tool_libcfile.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

enum { NO_WORK = WORK_KIND_COUNT };

static UInt calling_mark;

UInt *system_calls_mark(void)
{
    return &calling_mark;
}

Bool system_calls_changes_pages(UInt number)
{
    return number == __NR_mmap || number == __NR_munmap || number == __NR_mremap ||
           number == __NR_brk || number == __NR_madvise;
}

void system_calls_send(MessageKernel work, SizeT depth, const MessageFrame *others, SizeT count)
{
    SizeT unused;
    /* The last block that is found stands for the page. Small ones have gaps between them. */
    const ULong places[] = {work.address, work.address + 16, work.address + 32,
                            work.address + (1 << PAGE_BITS) / 2};
    if (work.kind == WORK_FAULT)
        allocations_send(places, sizeof places / sizeof *places);
    channel_begin(MESSAGE_KERNEL, sizeof work + (depth + count) * sizeof *others);
    channel_put(&work, sizeof work);
    channel_put(shadow_stack_frames(&unused), depth * sizeof *others);
    channel_put(others, count * sizeof *others);
    channel_end();
}

/* /dev/null and /dev/zero copy nothing. */
static UInt kind_of_write(Int descriptor)
{
    enum { MEMORY_DEVICES = 1 };
    struct vg_stat status;
    if (VG_(fstat)(descriptor, &status) != 0 ||
        (VKI_S_ISCHR(status.mode) && status.rdev >> 8 == MEMORY_DEVICES))
        return WORK_CALL;
    return VKI_S_ISREG(status.mode) ? WORK_WRITE : WORK_SEND;
}

static UInt kind_of(UInt number, const UWord *arguments, UWord result)
{
    switch (number) {
    /* Natively these do not enter the kernel. */
    case __NR_clock_gettime:
    case __NR_clock_getres:
    case __NR_gettimeofday:
    case __NR_time:
    case __NR_getcpu:
    /* A thread that waits for Valgrind's lock makes many more of these. */
    case __NR_sched_yield:
        return NO_WORK;
    case __NR_read:
    case __NR_pread64:
    case __NR_readv:
    case __NR_preadv:
    case __NR_recvfrom:
    case __NR_recvmsg:
    case __NR_getdents64:
    case __NR_getrandom:
        return WORK_READ;
    case __NR_write:
    case __NR_pwrite64:
    case __NR_writev:
    case __NR_pwritev:
    case __NR_sendto:
    case __NR_sendmsg:
    case __NR_sendfile:
        return kind_of_write((Int)arguments[0]);
    case __NR_copy_file_range:
        return WORK_WRITE;
    case __NR_open:
    case __NR_openat:
    case __NR_creat:
    case __NR_stat:
    case __NR_lstat:
    case __NR_newfstatat:
    case __NR_statx:
    case __NR_access:
    case __NR_faccessat:
    case __NR_readlink:
    case __NR_readlinkat:
    case __NR_unlink:
    case __NR_unlinkat:
    case __NR_rename:
    case __NR_renameat:
    case __NR_mkdir:
    case __NR_mkdirat:
        return WORK_PATH;
    case __NR_mprotect:
        return WORK_MAP;
    case __NR_clone:
        if (arguments[0] & VKI_CLONE_THREAD)
            return WORK_THREAD;
        return result ? WORK_FORK : NO_WORK;
    case __NR_fork:
    case __NR_vfork:
        return result ? WORK_FORK : NO_WORK;
    default:
        return system_calls_changes_pages(number) ? WORK_MAP : WORK_CALL;
    }
}

static void follow_pages(UInt number, const UWord *arguments, Addr result)
{
    enum { DONT_NEED = 4, HUGE_PAGE = 14, NO_HUGE_PAGE = 15 };
    if (number == __NR_mmap && arguments[3] & VKI_MAP_ANONYMOUS && arguments[3] & VKI_MAP_PRIVATE)
        page_faults_change(result, arguments[1], PAGES_FRESH);
    if (number != __NR_madvise)
        return;
    if (arguments[2] == DONT_NEED)
        page_faults_change(arguments[0], arguments[1], PAGES_EMPTIED);
    if (arguments[2] == HUGE_PAGE || arguments[2] == NO_HUGE_PAGE)
        page_faults_change(arguments[0], arguments[1],
                           arguments[2] == HUGE_PAGE ? PAGES_HUGE : PAGES_SMALL);
}

void system_calls_end(UInt mark, UInt number, const UWord *arguments, SysRes result)
{
    Bool failed = sr_isError(result);
    UWord value = failed ? 0 : sr_Res(result);
    MessageKernel work = {0, 0, mark, kind_of(number, arguments, value), NO_CAUSING_ACCESS};
    if (work.kind == WORK_READ || work.kind == WORK_WRITE || work.kind == WORK_SEND)
        work.size = value;
    if (number == __NR_read || number == __NR_pread64 || number == __NR_recvfrom)
        work.address = arguments[1];
    if (!failed)
        follow_pages(number, arguments, value);
    SizeT depth;
    shadow_stack_frames(&depth);
    if (work.kind != NO_WORK)
        system_calls_send(work, depth, NULL, 0);
}
