/* The facts that a traced run showed, for the whole program. Only `executions` are exact. Other
 * counts are estimates for the whole run from its kept windows, so a rate is a count over
 * `sampled`. The record lives in an arena, and points into the run's profile. */
#pragma once

#include "binary/types.h"
#include "facts/tally.h"
#include "isa/x86/op.h"
#include "profile/profile.h"
#include "records/traced/run_facts.h"

typedef struct ObservedInstruction ObservedInstruction;
typedef struct ObservedLoop ObservedLoop;
typedef LIST(ObservedInstruction *) ObservedInstructions;

/* All the blocks that one line allocates, a global variable, the stacks, or all the rest. */
typedef struct {
    DataKind kind;
    const char *name;               /* of the variable or of the allocator */
    const InstructionProfile *site; /* the program's own code that allocates; or NULL */
    uint64_t count, bytes;          /* of all its blocks */
    uint64_t small;                 /* those of up to 256 bytes */
    double faults, fault_cycles;
    double stall_cycles;
    double misses;     /* in L1 */
    double bytes_used; /* of the lines that those brought, in the rest of their window */
} ObservedData;

typedef struct {
    ObservedData *data;
    double cycles; /* the sum of the accesses' latencies */
} DataUse;

/* A block or a variable, in one window. */
typedef struct {
    ObservedData *data;
    uint64_t start, size;
    const KeptWindow *window;
} DataRange;

/* What an access is of, as far as the debug information tells. */
typedef struct {
    const char *name;   /* as in "node->next"; NULL if unknown */
    const Type *holder; /* the struct, or NULL */
    Member field;       /* in that struct */
} AccessedField;

typedef struct {
    double count;
    double levels[HIT_DRAM + 1]; /* that served it */
    double unfetched;            /* misses that no prefetcher had asked for */
    double miss_cycles;          /* their latencies beyond L1's */
    double tlb_misses, page_walks;
    double forwarded, failed_forwards;
    double falsely_shared, truly_shared; /* it waited for another core's line */
    double on_stack;
    double repeats; /* the same variable was just read or written, with no call between */
    Tally strides;
    Tally residues; /* of its address, by a steady stride of over 16 bytes */
    uint64_t last_address, last_stride, lowest, highest;
    const KeptWindow *last_window;
    DataRange last_range;
    double footprint;                   /* in bytes */
    const ObservedInstruction *blocker; /* a store that it could not be forwarded from */
    LIST(DataUse) uses;
    const AccessedField *field; /* NULL until observed_field is asked */
} ObservedAccess;

/* A call's argument, a divisor, or whether a conditional move moved. */
typedef struct {
    Tally values;
    double repeats;          /* it was the same as the time before */
    double small, small_sum; /* of those under KEPT_VALUE_LIMIT */
    uint32_t last;
} ObservedValue;

/* A call, or a jump from the program's own code into a library. */
typedef struct {
    const char *name;      /* of a library's function, or of one that is reached through a stub */
    bool is_allocator;     /* the name is of one */
    double cycles, stores; /* until it returned; the stores are those beyond the stack pointer's */
    double library_cycles, library_instructions; /* outside the program's own code */
    double allocator_cycles;                     /* the part of those in an allocator */
} ObservedCall;

typedef struct {
    ObservedInstruction *to;
    double count;
} ObservedEdge;

struct ObservedInstruction {
    const InstructionProfile *site;
    const ProfileFunction *own;    /* the innermost of the program's own functions, or NULL */
    const ProfileFunction *holder; /* whose symbol holds it */
    uint32_t number;               /* in the run's list */
    uint32_t samples;
    Op op; /* at its address in its file */
    double executions, sampled;
    double starts; /* of passes */
    double cycles, memory_cycles;
    double critical_cycles; /* that it adds to the longest path through the run */
    double mispredicts, denormals;
    double decodes; /* it came from the decoders, and not from the micro-op cache */
    double merges;  /* of SSE results with the upper halves that it left in use */
    ObservedInstruction *previous, *next; /* in the code, if they were sampled */
    LIST(ObservedEdge) targets;           /* of a jump or a call, with the way past it */
    ObservedLoop *loop;                   /* the innermost, or NULL */
    /* The loads that its address, or else its operands, were last worked out from. */
    Tally feeders;
    const ObservedInstruction *writers[2]; /* of its observed_pointer_registers, one time */
    Tally sequels; /* of the target of an indirect jump: the targets of the next such jump */
    ObservedAccess *access;
    ObservedValue *values; /* three for a call */
    ObservedCall *call;
};

struct ObservedLoop {
    ObservedInstruction *header;
    ObservedLoop *parent;
    ObservedInstructions body; /* less the loops inside it, by address */
    bool has_inner_loops;
    double trips;               /* INFINITY if its runs are too long for the windows to tell */
    double instructions, calls; /* of its body, in an iteration */
    double cycles;              /* of its body */
};

typedef struct {
    ObservedInstructions own;         /* those that have it as their `own`, by address */
    ObservedInstructions held;        /* likewise as their `holder` */
    double cycles;                    /* of the former, with the libraries that they call */
    bool is_allocator, is_classified; /* whether it is a library's one, and whether that is known */
} ObservedFunction;

typedef struct {
    Arena *arena;
    Profile *profile;
    const Cpu *cpu;
    double cycles; /* of the whole run, with the kernel's */
    double allocator_cycles;
    ObservedInstructions instructions;
    ObservedFunction *functions; /* for each of the profile's */
    LIST(ObservedLoop *) loops;
    LIST(ObservedData *) data;
    Types **types; /* for each of the profile's objects; NULL until they are needed */
} ObservedRun;

#define EACH_OBSERVED(instruction, list)                                                           \
    for (ObservedInstruction *const *at_##instruction = (list)->items, *(instruction);             \
         at_##instruction < (list)->items + (list)->count && ((instruction) = *at_##instruction);  \
         at_##instruction++)

/* A stub's jump may follow an `endbr64`. */
static inline const ObservedInstruction *observed_past_nop(const ObservedInstruction *entry)
{
    return entry->op.operation == OPERATION_NOP && entry->next ? entry->next : entry;
}

static inline double observed_rate(const ObservedInstruction *instruction, double count)
{
    return instruction->sampled > 0 ? count / instruction->sampled : 0;
}

ObservedFunction *observed_function(const ObservedRun *run, const ProfileFunction *function);
/* Its commonest target; or one with no instruction. */
ObservedEdge observed_usual_target(const ObservedInstruction *instruction);
/* How often a conditional jump is taken. */
double observed_taken_rate(const ObservedInstruction *branch);
/* In bytes, if it has the same one this often; or else INFINITY. */
double observed_stride(const ObservedInstruction *instruction, double least_share);
/* The load that usually feeds it; or NULL. */
const ObservedInstruction *observed_feeder(const ObservedRun *run,
                                           const ObservedInstruction *instruction);
/* The data that its access spends most time on; or NULL. */
ObservedData *observed_usual_data(const ObservedInstruction *instruction);
bool observed_loop_holds(const ObservedLoop *loop, const ObservedInstruction *instruction);
/* The two that may hold a pointer: its base and index, or else those that it reads. */
void observed_pointer_registers(const Op *op, uint8_t registers[2]);
