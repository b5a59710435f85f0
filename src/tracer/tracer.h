/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of the tracer, a Valgrind tool. Valgrind runs one thread at a time and its callbacks
 * carry no context, so each part keeps its state in static variables. */
#pragma once

#include "simulate/trace_format.h"

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* The linker puts a function that WRAPS one of Valgrind's in its place, and a WRAPPED one is the
 * original. cmake/Tracer.cmake lists them. */
#define WRAPS(symbol) __asm__("__wrap_" #symbol)
#define WRAPPED(symbol) __asm__("__real_" #symbol)

/* From Valgrind's core, which has no header for tools: moves a descriptor to where the program
 * can neither see nor close it, and marks it close-on-exec. */
extern Int VG_(safe_fd)(Int descriptor);

/* channel.c: the socket to perfcast. If perfcast is gone, each of these ends the process. */

enum { NO_SIGPIPE = 0x4000 /* MSG_NOSIGNAL */ };

/* Returns a new connection to the abstract socket `name`. */
Int channel_connect(const HChar *name);
/* Begins the stream of `program`, dropping any earlier one and its unsent bytes. */
void channel_open(const HChar *name, const HChar *program);
/* From here on, messages go nowhere. */
void channel_close(void);
/* A message is channel_begin, `size` bytes in any number of channel_put, and channel_end. */
void channel_begin(MessageKind kind, SizeT size);
void channel_put(const void *bytes, SizeT size);
void channel_end(void);
void channel_send(MessageKind kind, const void *body, SizeT size);
void channel_flush(void);
/* Sends a message with no body, and waits for the answer. A closed channel leaves that as it is. */
void channel_ask(MessageKind question, void *answer, SizeT size);
/* Sends an incident at once, unless this stream has had it. */
void channel_report(IncidentKind kind, UInt number);

/* kernel/lifeline.c: each process's lasting connection to perfcast, and the programs that it
 * executes. */

/* `lifeline` is the one that an exec has kept, or -1. */
void lifeline_start(const HChar *socket, Int lifeline);
void lifeline_start_child(const HChar *socket);

/* kernel/address_space.c: the stack and the mappings that the program has natively. */

/* Gives the kernel the program's limit on its stack, for what it is about to execute. */
void address_space_pass_on_limit(void);

/* kernel/refused_syscalls.c: the system calls that Valgrind refuses. */

/* Notes that the heap could not grow, which malloc makes up for with mmap. */
void refused_syscalls_expect_mapping(void);
void refused_syscalls_check(UInt number, const UWord *arguments, SysRes result);
/* Reports the refusals that the program has not worked around. */
void refused_syscalls_finish(void);

/* kernel/system_calls.c: the work that the program's system calls give the kernel. */

/* Instrumented code puts the mark of a pass that ends in a system call here. */
UInt *system_calls_mark(void);
/* Whether the call may change which pages are mapped. */
Bool system_calls_changes_pages(UInt number);
/* `mark` is what system_calls_mark held when the call began. */
void system_calls_end(UInt mark, UInt number, const UWord *arguments, SysRes result);
/* Sends `work`, with the first `depth` of the open frames and then `count` others. */
void system_calls_send(MessageKernel work, SizeT depth, const MessageFrame *others, SizeT count);

/* kernel/steady.c: the clocks and the random bytes of a steady run. Without steady_start, the
 * others do nothing. */

void steady_start(void);
void steady_start_child(void);
void steady_begin_call(ThreadId thread, UInt number, const UWord *arguments);
void steady_end_call(ThreadId thread, UInt number, const UWord *arguments, SysRes result);

/* kernel/page_faults.c: the pages that the program has used, and the faults of their first use. */

enum { PAGE_BITS = 12 };

void page_faults_start(void);
/* Notes a use. If it is the page's first, fills in all of `fault` but its cause. */
Bool page_faults_touch(Addr address, MessageKernel *fault);
/* Remembers the cause of a fault, for later ones in the same mapping that are not traced. */
void page_faults_note_cause(const MessageKernel *fault);
/* The system call of the pass `mark` has written to this range. */
void page_faults_fill(UInt mark, Addr start, SizeT size);
/* Finds the faults of code that was not traced, in this range. `running` is an address of code. */
void page_faults_catch_up(Addr start, Addr end, Addr running);
void page_faults_change(Addr start, SizeT size, PagesChange change);

/* parallelism.c: how much of the work natively runs in parallel. */

void parallelism_add_thread(ThreadId parent, ThreadId child);
void parallelism_note_work(ThreadId thread, ULong blocks);
void parallelism_begin_call(ThreadId thread, UInt number, const UWord *arguments);
void parallelism_end_call(ThreadId thread, UInt number, const UWord *arguments);
/* Fills in the blocks since the last time. */
void parallelism_take(MessageUsage *usage);

/* float_modes.c: the modes of floating-point arithmetic that Valgrind ignores. */

/* `mode` is what the program loads into MXCSR. */
void float_modes_set(UWord mode);
void float_modes_resume(ThreadId thread);
/* Call this from translated code, or straight after it. */
void float_modes_check(void);
/* Whether the program has computed with denormals, and natively would have too. */
Bool float_modes_has_denormals(void);

/* operands.c: the operands on which an instruction's time depends. */

/* If `statement` has such, adds what computes their word to `out`, and returns the word. */
IRExpr *operands_describe(IRSB *out, const IRStmt *statement, Bool with_denormals);

/* values.c: the values that a run's instructions work on. */

/* Instrumented code calls values_note only while this word is not 0. */
ULong *values_wanted(void);
/* The operand of `statement` that is to be noted, or NULL. `*to_word` narrows or widens it, unless
 * it is Iop_INVALID. */
IRExpr *values_find(const IRStmt *statement, Addr instruction, IROp *to_word);
/* For the pass whose mark goes to `mark_slot`. */
void values_note(const UInt *mark_slot, UWord instruction, ULong first, ULong second, ULong third);
/* Call this whenever the log is emptied. */
void values_empty(Bool sends);

/* allocations.c: the blocks of memory that the program has allocated. */

void allocations_start(void);
/* At an Allocator's first instruction, with its arguments. */
void allocations_enter(UWord allocator, Addr stack_slot, UWord first, UWord second, UWord third);
/* At any function's return. */
void allocations_return(Addr stack_slot, UWord result);
void allocations_change_stack(void);
/* Sends the blocks that hold these addresses. */
void allocations_send(const ULong *addresses, SizeT count);
/* Sends what each site has allocated. A new stream may follow. */
void allocations_send_counts(void);

/* block_catalog.c: the blocks that have been translated, and the files that hold them. */

enum { BLOCK_MAX_INSTRUCTIONS = 128, BLOCK_MAX_ACCESSES = 1024, BLOCK_MAX_EXITS = 512 };

typedef struct {
    MessageBlock head;
    MessageAccess accesses[BLOCK_MAX_ACCESSES];
    MessageExit exits[BLOCK_MAX_EXITS];
    UChar lengths[BLOCK_MAX_INSTRUCTIONS];
} BlockDraft;

typedef struct {
    UInt first_exit;
    UChar roles; /* its FocusRoles */
} BlockIdentity;

/* Fills in the object and offset of the block at an address. Returns the Allocator that starts
 * there, or ALLOCATOR_COUNT. */
Allocator block_catalog_place(MessageBlock *block);
/* Sends the block if it is new. Its roles are 0 unless there is a `focus`. */
BlockIdentity block_catalog_add(BlockDraft *draft, Bool focus);
/* Finds the first exit of a block that starts at `address`. */
Bool block_catalog_find(Addr address, UInt *exit);
/* Sends every object and block again, for a new stream. */
void block_catalog_resend(void);

/* trace_log.c: the passes that instrumented code logs or counts, on their way to perfcast. */

enum { LOG_RUNS = 512 };

/* Instrumented code appends to this, and calls sampler_drain when `marks` is full. */
typedef struct {
    UInt *next_mark;
    ULong *next_address;
    UInt marks[LOG_RUNS];
    ULong addresses[LOG_RUNS * BLOCK_MAX_ACCESSES];
} TraceLog;

void trace_log_init(void);
TraceLog *trace_log_get(void);
/* Returns the number of a new exit, of the block at `address`. */
UInt trace_log_add_exit(Addr address, MessageExit reach, BlockEnding ending, Bool in_focus);
/* Where code that is not traced counts an exit's passes: two words, one for each of its marks. */
ULong *trace_log_counters(UInt exit);
/* Whether the log holds any of the measured function's work. */
Bool trace_log_has_focus(void);
/* Empties the log, and returns how many instructions it held. Its passes are only counted, and only
 * its page faults and the cache lines that were not sent lately are sent. `next` is the address
 * that is about to run, or 0. */
Long trace_log_skip(Addr next);
/* The same, but sends the passes too, with their addresses if the phase has them. Those of a window
 * that come after `most_in_window` instructions are sent as a lead-in. */
Long trace_log_send(Phase phase, UInt weight, Addr next, Long most_in_window);

typedef struct {
    Long instructions;
    Long blocks; /* distinct ones */
} CountedWork;

/* Sends the passes counted so far. */
CountedWork trace_log_send_counts(void);
void trace_log_forget_lines(void);

/* sampler.c: which parts of the run are traced, and in what detail. */

typedef struct {
    Bool full;   /* the startup phase never ends */
    Bool focus;  /* only one function is measured */
    Int density; /* how many times more than usual is timed */
} SamplerOptions;

/* Begins a process's run. Not for use from translated code. */
void sampler_start(SamplerOptions options);
/* Empties the log. `next` is the address that is about to run. */
void sampler_drain(Addr next);
/* Call this between slices of translated code, with the blocks that have run so far. */
void sampler_pause(ULong blocks);
/* Call this when the log is empty and another thread is about to run. */
void sampler_change_thread(ThreadId thread, Bool previous_goes_on);
/* Call this before a system call that may change the pages in this range. */
void sampler_before_unmapping(Addr start, Addr end);
/* Call this when the log is empty and another stack's frames have taken over. */
void sampler_change_stack(void);
/* Notes a translation, and tells whether it is to log its passes or only count them. */
Bool sampler_translate(void);
/* Hands the channel all that is known so far. The run may go on. */
void sampler_flush(void);

/* shadow_stack.c: the open calls of each thread and coroutine. */

/* Where the running thread's innermost frame is kept. */
MessageFrame *const *shadow_stack_top(void);
void shadow_stack_clear(ThreadId thread);
void shadow_stack_switch(ThreadId thread);
/* The low bit of `mark` says that the call itself lies in the measured function. */
void shadow_stack_call(Addr stack_slot, Addr target, UWord mark);
void shadow_stack_return(Addr stack_slot, UWord result);
/* Ends the frames below `stack`, as after a longjmp or an exception. Returns whether there were
 * any. */
Bool shadow_stack_unwind(Addr stack);
/* The stack pointer is being loaded, in a block that `jumps` to a computed address or does not.
 * Returns whether another stack's frames have taken over. */
UWord shadow_stack_move(Addr before, Addr after, UWord jumps);
/* How many of its frames have stayed open, on this stack, since the last time that this was asked.
 */
SizeT shadow_stack_take_lasting(void);
/* The running thread's open frames, outermost first. */
const MessageFrame *shadow_stack_frames(SizeT *depth);

/* call_targets.c: where computed calls and tail calls go. */

void call_targets_start(void);
/* Call this before the shadow stack moves. */
void call_targets_count(UWord mark, Addr target);
/* Sends every target, with its count since the last time. */
void call_targets_send(void);
/* Call this before a range is unmapped, since other code may take its place. */
void call_targets_forget(Addr start, SizeT size);

/* stack_switch.c */

/* Whether statement `index` gives the stack pointer a value from elsewhere. `*last_base` starts as
 * NULL in each block. */
Bool stack_switch_is_possible(const IRSB *block, Int index, const IRExpr **last_base);

/* prefetch.c */

enum { NO_REGISTER = -1 };

/* base + (index << shift) + displacement, with registers numbered as instructions encode them. */
typedef struct {
    Int base, index;
    UChar shift;
    Long displacement;
} TracedOperand;

/* Whether the instruction at `address` is a prefetch. If so, fills `operand`. */
Bool prefetch_decode(Addr address, UInt length, TracedOperand *operand);

/* dead_writes.c */

/* Removes the writes to registers that nothing can read. */
void dead_writes_remove(IRSB *block);

/* instrument.c */

/* Returns a copy of `block` that follows calls, and logs each pass or else just counts it. */
IRSB *instrument_block(const IRSB *block, Bool logs, Bool focus);
