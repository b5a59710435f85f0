/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tracer's place in Valgrind: its options, and the start, fork, exec and end of a process. */
#include "tracer/tracer.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_options.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vkiscnums.h"

static struct {
    const HChar *socket;
    Int lifeline;
    Bool is_seeded;
    SamplerOptions sampling;
} options = {.lifeline = -1, .sampling.density = 1};

typedef struct {
    Bool waits;     /* it is in a system call, or has ended */
    UInt call_mark; /* of the pass that made the call */
} ThreadCall;

static ThreadCall *calls; /* by thread */
static ThreadId running;
static ULong blocks_before_slice;

/* We need no debug information here. Reading it is slow, and some versions of Valgrind abort on
 * Clang's DWARF 5. */
ULong ignore_debug_information(Addr address, Bool allow_own_files, Int descriptor)
    WRAPS(vgPlain_di_notify_mmap);
ULong ignore_debug_information(Addr address, Bool allow_own_files, Int descriptor)
{
    (void)address, (void)allow_own_files, (void)descriptor;
    return 0;
}

/* VEX checks each block several times over, which takes a tenth of the time to translate it. */
void trust_block(void) WRAPS(sanityCheckIRSB);
void trust_block(void)
{
}

/* Valgrind puts a library of its own first in LD_PRELOAD. We replace no functions, so the program
 * can run without it. */
static void remove_preload(void)
{
    static const HChar ours[] = "/vgpreload_core-amd64-linux.so";
    HChar *list = VG_(getenv)("LD_PRELOAD");
    const HChar *found = list ? VG_(strstr)(list, ours) : NULL;
    if (!found)
        return;
    const HChar *rest = found + sizeof ours - 1;
    rest += *rest == ':';
    VG_(memmove)(list, rest, VG_(strlen)(rest) + 1);
}

static Bool read_option(const HChar *argument)
{
    return VG_STR_CLO(argument, "--socket", options.socket) ||
           VG_INT_CLO(argument, "--lifeline", options.lifeline) ||
           VG_INT_CLO(argument, "--density", options.sampling.density) ||
           VG_BOOL_CLO(argument, "--seeded", options.is_seeded) ||
           VG_BOOL_CLO(argument, "--full", options.sampling.full) ||
           VG_BOOL_CLO(argument, "--focus", options.sampling.focus);
}

static void print_usage(void)
{
    VG_(printf)("    --socket=NAME    the abstract socket that `perfcast measure` listens on\n");
    VG_(printf)("    --lifeline=FD    the connection to it that an exec has kept, or -1\n");
    VG_(printf)("    --density=N      send N times as much of the run as usual [1]\n");
    VG_(printf)("    --seeded=no|yes  fix the clocks and the random bytes [no]\n");
    VG_(printf)("    --full=no|yes    send every instruction, however long the run [no]\n");
    VG_(printf)("    --focus=no|yes   ask which blocks belong to the measured function [no]\n");
}

static void start(void)
{
    if (!options.socket)
        VG_(fmsg_bad_option)("--socket", "This tool is run by `perfcast measure`.\n");
    /* A block must be straight-line code. */
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
    /* This keeps the loads whose results go unused. The sampler sets it for code from files. */
    VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdAllregsAtEachInsn;
    remove_preload();
    lifeline_start(options.socket, options.lifeline);
    calls = VG_(calloc)("tracer.calls", VG_N_THREADS, sizeof *calls);
    if (options.is_seeded)
        steady_start();
    page_faults_start();
    allocations_start();
    call_targets_start();
    trace_log_init();
    sampler_start(options.sampling);
}

static IRSB *instrument(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                        IRType host_word)
{
    (void)closure, (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    IRSB *instrumented = instrument_block(block, sampler_translate(), options.sampling.focus);
    dead_writes_remove(instrumented);
    return instrumented;
}

static void change_thread(ThreadId thread)
{
    if (running != VG_INVALID_THREADID)
        sampler_drain(VG_(get_IP)(running));
    Bool goes_on = running != VG_INVALID_THREADID && !calls[running].waits;
    running = thread;
    shadow_stack_switch(thread);
    allocations_change_stack();
    sampler_change_thread(thread, goes_on);
}

static void start_slice(ThreadId thread, ULong blocks)
{
    if (thread != running)
        change_thread(thread);
    float_modes_resume(thread);
    blocks_before_slice = blocks;
    calls[thread].waits = False;
}

static void end_slice(ThreadId thread, ULong blocks)
{
    float_modes_check();
    parallelism_note_work(thread, blocks - blocks_before_slice);
    sampler_pause(blocks);
}

static void create_thread(ThreadId parent, ThreadId child)
{
    parallelism_add_thread(parent, child);
    shadow_stack_clear(child);
    if (parent == VG_INVALID_THREADID)
        shadow_stack_switch(child);
}

static void send_all(ThreadId thread)
{
    (void)thread;
    MessageUsage usage = {0, 0};
    parallelism_take(&usage);
    channel_send(MESSAGE_USAGE, &usage, sizeof usage);
    sampler_flush();
    allocations_send_counts();
    call_targets_send();
    channel_flush();
}

static void start_child(ThreadId thread)
{
    lifeline_start_child(options.socket);
    steady_start_child();
    block_catalog_resend();
    call_targets_send();
    sampler_start(options.sampling);
    sampler_change_thread(thread, False);
}

/* An exec that succeeds closes the stream with no message. */
static void before_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count)
{
    (void)count;
    if (number == __NR_execve || number == __NR_execveat)
        send_all(thread);
    if (number == __NR_munmap)
        call_targets_forget(arguments[0], arguments[1]);
    parallelism_begin_call(thread, number, arguments);
    steady_begin_call(thread, number, arguments);
    if (system_calls_changes_pages(number)) {
        Bool has_range = number != __NR_brk && arguments[0] != 0;
        sampler_before_unmapping(arguments[0], arguments[0] + (has_range ? arguments[1] : 0));
    }
    calls[thread] = (ThreadCall){True, *system_calls_mark()};
}

static void after_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count,
                              SysRes result)
{
    (void)count;
    if (thread != running)
        change_thread(thread);
    system_calls_end(calls[thread].call_mark, number, arguments, result);
    parallelism_end_call(thread, number, arguments);
    steady_end_call(thread, number, arguments, result);
    refused_syscalls_check(number, arguments, result);
}

static void note_kernel_write(CorePart part, ThreadId thread, Addr start, SizeT size)
{
    if (part != Vg_CoreSysCall)
        return;
    if (thread != running)
        change_thread(thread);
    page_faults_fill(calls[thread].call_mark, start, size);
}

static void finish(Int status)
{
    (void)status;
    refused_syscalls_finish();
    send_all(running);
    channel_send(MESSAGE_END, NULL, 0);
    channel_flush();
}

static void describe_tool(void)
{
    VG_(details_name)("tracer");
    VG_(details_version)(PERFCAST_VERSION);
    VG_(details_description)("streams a run to perfcast's timing model");
    VG_(details_copyright_author)("Part of perfcast, under the GNU GPL, version 2 or later.");
    VG_(details_bug_reports_to)("the perfcast project");
    VG_(details_avg_translation_sizeB)(400);
    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_command_line_options)(read_option, print_usage, print_usage);
    VG_(needs_syscall_wrapper)(before_system_call, after_system_call);
    VG_(track_post_mem_write)(note_kernel_write);
    VG_(track_start_client_code)(start_slice);
    VG_(track_stop_client_code)(end_slice);
    VG_(track_pre_thread_ll_create)(create_thread);
    VG_(atfork)(send_all, NULL, start_child);
}

VG_DETERMINE_INTERFACE_VERSION(describe_tool)
