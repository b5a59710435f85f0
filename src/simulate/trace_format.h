/* What the tracer sends to perfcast. Each traced process has a stream of its own: a sequence of
 * messages, each a MessageHead and then its body. Both ends are built together for one machine, so
 * numbers are in its byte order. This file includes nothing that needs a C library.
 *
 * Before its first stream, a process connects once more, for its lifeline: a socket whose closing
 * kills it. All that it sends there is the path, and a NUL, of each program that runs untraced. */
#pragma once

#include <stdint.h>

enum {
    TRACE_VERSION = 3,
    MESSAGE_ALIGNMENT = 8,      /* a body is padded to a multiple of this */
    MESSAGE_MAX_SIZE = 1 << 23, /* of a body */
    UNDECODABLE_BYTES = 4,
    MAX_FRAMES = 4096, /* deeper calls are not followed */
};

#define TRACE_NO_OBJECT UINT32_MAX

typedef enum {
    MESSAGE_HELLO,       /* uint32_t TRACE_VERSION */
    MESSAGE_OBJECT,      /* the path of a file of code, and a NUL; they are numbered from 0 */
    MESSAGE_BLOCK,       /* a MessageBlock */
    MESSAGE_RUNS,        /* a MessageRuns */
    MESSAGE_TOUCHES,     /* uint64_t addresses of cache lines that a skipped stretch used */
    MESSAGE_COUNTS,      /* StreamCounts of a skipped stretch */
    MESSAGE_FRAMES,      /* the StreamFrames of the running thread, outermost first */
    MESSAGE_QUESTION,    /* nothing: the tracer waits for a byte with the last block's FocusRoles */
    MESSAGE_UNDECODABLE, /* the first UNDECODABLE_BYTES of an instruction that raises SIGILL */
    MESSAGE_END,         /* nothing: the process is ending, and all of its run has been sent */
    MESSAGE_PROGRAM,     /* the path that the process executes, and a NUL */
    MESSAGE_INCIDENT,    /* a MessageIncident */
    MESSAGE_USAGE,       /* a MessageUsage */
} MessageKind;

typedef struct {
    uint32_t kind, size; /* the size leaves out the padding */
} MessageHead;

typedef struct {
    uint16_t instruction, size, is_store;
} MessageAccess;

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

/* Followed by its StreamAccesses, its StreamExits, a byte for each instruction's length, and its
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
    PHASE_STARTUP, /* is timed in full, and is not scaled */
    PHASE_WARM,    /* trains the caches and predictors */
    PHASE_LEAD_IN, /* is timed, but its costs are dropped */
    PHASE_WINDOW,  /* is timed, and is scaled to cover the stretch before it */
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

/* A call that has not returned. */
typedef struct {
    uint64_t stack_slot; /* where its return address lies */
    uint64_t target;     /* the address that it went to */
    uint32_t exit;       /* that made it */
    uint32_t inside;     /* 1 if the measured function has this frame or an outer one */
} MessageFrame;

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
    uint64_t call_nanoseconds, page_faults;
    uint64_t blocks;
    uint64_t parallel_blocks; /* those that would natively run in parallel with others */
} MessageUsage;
