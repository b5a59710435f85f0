/* What the tracer sends to perfcast. Each traced process has a stream of its own: a sequence of
 * messages, each a MessageHead and then its body. Both ends are built together for one machine, so
 * numbers are in its byte order. This file includes nothing that needs a C library. Saved traces
 * hold these streams, so a change here needs a way to read the old ones.
 *
 * Before its first stream, a process connects once more, for its lifeline: a socket whose closing
 * kills it. All that it sends there is the path, and a NUL, of each program that runs untraced. */
#pragma once

#include <stdint.h>

enum {
    TRACE_VERSION = 5,
    OLDEST_TRACE_VERSION = 4,   /* it has no MESSAGE_TARGET or MESSAGE_STRETCH */
    MESSAGE_ALIGNMENT = 8,      /* a body is padded to a multiple of this */
    MESSAGE_MAX_SIZE = 1 << 23, /* of a body */
    UNDECODABLE_BYTES = 4,
    MAX_FRAMES = 4096,            /* deeper calls are not followed */
    SHORTEST_PERIOD = 100 * 1000, /* in instructions; a window's weight counts these */
};

#define TRACE_NO_OBJECT UINT32_MAX

/* The date on which a steady run starts, in seconds since 1970. */
#define STEADY_EPOCH 1767225600

typedef enum {
    MESSAGE_HELLO,       /* uint32_t TRACE_VERSION */
    MESSAGE_OBJECT,      /* the path of a file of code, and a NUL; they are numbered from 0 */
    MESSAGE_BLOCK,       /* a MessageBlock */
    MESSAGE_RUNS,        /* a MessageRuns */
    MESSAGE_TOUCHES,     /* uint64_t addresses of cache lines that a skipped stretch used */
    MESSAGE_COUNTS,      /* MessageCounts of a skipped stretch */
    MESSAGE_FRAMES,      /* the MessageFrames of the running thread, outermost first */
    MESSAGE_QUESTION,    /* nothing: the tracer waits for a byte with the last block's FocusRoles */
    MESSAGE_UNDECODABLE, /* the first UNDECODABLE_BYTES of an instruction that raises SIGILL */
    MESSAGE_END,         /* nothing: the process is ending, and all of its run has been sent */
    MESSAGE_PROGRAM,     /* the path that the process executes, and a NUL */
    MESSAGE_INCIDENT,    /* a MessageIncident */
    MESSAGE_USAGE,       /* a MessageUsage */
    MESSAGE_THREAD,      /* a MessageThread */
    MESSAGE_KERNEL,      /* a MessageKernel */
    MESSAGE_PAGES,       /* a MessagePages */
    MESSAGE_VALUES,      /* the MessageValues of the next MessageRuns */
    MESSAGE_ALLOCATORS,  /* nothing: the tracer waits for the last object's AllocatorOffsets */
    MESSAGE_ALLOCATION_SITE, /* a MessageAllocationSite */
    MESSAGE_ALLOCATIONS,     /* the MessageAllocations that the next timed passes or fault use */
    MESSAGE_TARGET,          /* a MessageTarget */
    MESSAGE_STRETCH, /* the MessageFrames that stayed open in all the counts since the last such
                        message or MESSAGE_RUNS */
} MessageKind;

typedef struct {
    uint32_t kind, size; /* the size leaves out the padding */
} MessageHead;

/* An access of no size is an operand: in place of an address, its word tells what makes the
 * instruction slow. The word is below 4,096, where no data lies. */
typedef struct {
    uint16_t instruction, size, is_store;
} MessageAccess;

enum {
    SENT_QUOTIENT_BITS = 0x7f, /* of a division: at most how many bits its quotient has */
    SENT_WIDE_DIVIDEND = 0x80, /* the dividend needs over 64 bits */
    SENT_DENORMAL = 0x100,     /* a floating-point product or quotient involves a denormal */
};

/* How a block relates to the focus, which is the function that --function names. */
typedef enum {
    FOCUS_IN_PART = 1, /* some of its instructions are the function's, maybe inlined */
    FOCUS_AT_END = 2,  /* its last one is */
    FOCUS_WHOLE = 4,   /* it lies in the function's own symbol */
} FocusRoles;

/* One way out of a block. Exits are numbered from 0, through all blocks of a stream. A pass is
 * sent as a mark: twice its exit's number, plus 1 if a call to the measured function is open. */
typedef struct {
    uint16_t instructions, accesses; /* how many of each come before it */
    uint16_t repeats;                /* the last instruction goes on, as under `rep` */
} MessageExit;

typedef enum { ENDING_OTHER, ENDING_CALL, ENDING_RETURN } BlockEnding;

/* Followed by its MessageAccesses, its MessageExits, a byte for each instruction's length, and its
 * code. */
typedef struct {
    uint64_t address;
    uint64_t offset; /* in the object's file */
    uint32_t object; /* or TRACE_NO_OBJECT */
    uint32_t instruction_count, access_count, exit_count;
    uint64_t ending; /* a call or return makes the last access, to the return address */
} MessageBlock;

/* The parts of a run in which passes are sent. */
typedef enum {
    PHASE_STARTUP,  /* is timed in full, and is not scaled */
    PHASE_BRANCHES, /* trains the branch predictor, and has no addresses */
    PHASE_WARM,     /* trains the caches and predictors */
    PHASE_LEAD_IN,  /* is timed, but its costs are dropped */
    PHASE_WINDOW,   /* is timed, and is scaled to cover the stretch before it */
    PHASE_COUNT
} Phase;

/* Passes through blocks, in order. Followed by the uint64_t addresses of their accesses, and the
 * uint32_t mark of each. */
typedef struct {
    uint64_t next; /* the address that ran after the last pass, or 0 */
    uint32_t phase;
    uint32_t weight; /* of a window: how many times sparser it is than the first ones */
    uint32_t run_count, address_count;
} MessageRuns;

typedef struct {
    uint64_t mark, passes;
} MessageCount;

/* A larger value is sent as a hash of it, with this bit set. */
#define LARGE_VALUE (UINT32_C(1) << 24)

/* A call's first three arguments; or in the first word a divisor, or whether a conditional move
 * moved. */
typedef struct {
    uint16_t pass, instruction;
    uint32_t words[3];
} MessageValue;

/* X(constant, symbol) */
#define ALLOCATORS(X)                                                                              \
    X(MALLOC, "malloc")                                                                            \
    X(CALLOC, "calloc")                                                                            \
    X(REALLOC, "realloc")                                                                          \
    X(MEMALIGN, "memalign")                                                                        \
    X(ALIGNED_ALLOC, "aligned_alloc") X(POSIX_MEMALIGN, "posix_memalign") X(MMAP, "mmap")

typedef enum {
#define X(constant, symbol) ALLOCATOR_##constant,
    ALLOCATORS(X)
#undef X
        ALLOCATOR_COUNT
} Allocator;

/* Where each starts in an object's file, or 0. */
typedef struct {
    uint64_t of[ALLOCATOR_COUNT];
} AllocatorOffsets;

enum { ALLOCATION_CALLERS = 6, SMALL_ALLOCATION = 256 /* bytes */ };

/* The calls that lead to an allocator, and what they have asked for since they were last sent. */
typedef struct {
    uint32_t number;
    uint16_t allocator, caller_count;
    uint32_t callers[ALLOCATION_CALLERS]; /* their exits, innermost first */
    uint64_t count, bytes, small;
    uint64_t small_steps; /* those of `count` that grew a block by under a quarter */
} MessageAllocationSite;

typedef struct {
    uint64_t start, size, site;
} MessageAllocation;

/* A call that has not returned. */
typedef struct {
    uint64_t stack_slot; /* where its return address lies */
    uint64_t target;     /* the address that it went to */
    uint32_t exit;       /* that made it */
    uint32_t inside;     /* 1 if the measured function has this frame or an outer one */
} MessageFrame;

/* Where a computed call went, or a computed jump from a function with nothing on the stack. */
typedef struct {
    uint64_t mark, target;
    uint64_t entry; /* the target of the innermost open call, the first time */
    uint64_t count; /* since it was last sent */
} MessageTarget;

/* A way in which the traced run differed from a native one, or failed. */
typedef enum {
    INCIDENT_FATAL_SIGNAL, /* with its number */
    INCIDENT_CALL_REFUSED, /* with the system call's number */
    INCIDENT_DESCRIPTOR_LIMIT,
    INCIDENT_MAPPING_REFUSED,
    INCIDENT_HEAP_FULL,
    INCIDENT_STACK_FULL,
    INCIDENT_ROUNDING_IGNORED,
    INCIDENT_DENORMALS_KEPT,
    INCIDENT_TRAP_IGNORED,
    INCIDENT_CALLS_LOST, /* the open calls of a switched stack are unknown */
    INCIDENT_KIND_COUNT
} IncidentKind;

typedef struct {
    uint32_t kind, number;
} MessageIncident;

/* What the process has used since the last such message. */
typedef struct {
    uint64_t blocks;
    uint64_t parallel_blocks; /* those that would natively run in parallel with others */
} MessageUsage;

/* The thread whose passes follow. It is sent when that changes, and before each lead-in. */
typedef struct {
    uint32_t thread;
    uint16_t previous_goes_on; /* natively the thread before it would still be running */
    uint16_t has_dirty_upper;  /* the upper half of some YMM register is in use */
} MessageThread;

/* What the kernel does for a program, and what a MessageKernel's `size` then counts. */
typedef enum {
    WORK_CALL,       /* any system call that is not one of these: */
    WORK_PATH,       /* opens or looks up a file */
    WORK_MAP,        /* changes the address space */
    WORK_READ,       /* bytes, which go to `address` if that is not 0 */
    WORK_WRITE,      /* bytes, to a file */
    WORK_SEND,       /* bytes, to a pipe, a socket or a terminal */
    WORK_THREAD,     /* starts one */
    WORK_FORK,       /* starts a process */
    WORK_EXEC,       /* loads a program, which pays for it */
    WORK_FAULT,      /* fresh pages from `address` on, at their first use */
    WORK_FILE_FAULT, /* the same for groups of the pages of a mapped file */
    WORK_KIND_COUNT
} KernelWorkKind;

enum { NO_CAUSING_ACCESS = UINT16_MAX };

/* Followed by the MessageFrames that were open. In one with no target, `exit` is of the block that
 * the call returned to. */
typedef struct {
    uint64_t address, size;
    uint32_t mark; /* of the pass that caused it */
    uint16_t kind;
    uint16_t access; /* of that pass; with NO_CAUSING_ACCESS, its last instruction is the cause */
} MessageKernel;

typedef enum {
    PAGES_FRESH,    /* private anonymous memory has been mapped */
    PAGES_RELEASED, /* it has been unmapped */
    PAGES_EMPTIED,  /* MADV_DONTNEED */
    PAGES_HUGE,     /* MADV_HUGEPAGE */
    PAGES_SMALL,    /* MADV_NOHUGEPAGE */
    PAGES_CHANGE_COUNT
} PagesChange;

/* It is sent only for a range that could hold a huge page. */
typedef struct {
    uint64_t address, size, change;
} MessagePages;
