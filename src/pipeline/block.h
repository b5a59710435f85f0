/* A block as the model runs it: flat arrays, made once by block_build. */
#pragma once

#include "base/map.h"
#include "pipeline/predictor.h"

/* The names through which micro-ops depend on each other. */
enum {
    REGISTER_NONE, /* as a source: always ready */
    REGISTER_SINK, /* as a result: never read */
    REGISTER_LOADED,
    REGISTER_RESULT, /* on its way to a store */
    REGISTER_CARRY,
    REGISTER_FLAGS, /* all but the carry, which is renamed apart */
    REGISTER_INTEGER,
    REGISTER_STACK_POINTER = REGISTER_INTEGER + 4,
    REGISTER_VECTOR = REGISTER_INTEGER + 16,
    REGISTER_X87 = REGISTER_VECTOR + 32,
    REGISTER_CONDITION = REGISTER_X87 + 8, /* of a branch that an edit has made a select */
    REGISTER_COUNT,
};

enum { MAX_SOURCES = 4, MAX_RESULTS = 4, NO_ACCESS = UINT16_MAX, NO_PORT = MAX_PORTS };

typedef enum {
    MICRO_OP_COMPUTE,
    MICRO_OP_LOAD,
    MICRO_OP_LOAD_COMPUTE, /* micro-fused */
    MICRO_OP_STORE,        /* address and data, micro-fused */
    MICRO_OP_RENAME,       /* needs no port: a no-op, an eliminated move or a zero idiom */
    MICRO_OP_COPY,         /* a move, which needs a port only if it is not eliminated */
    MICRO_OP_PREFETCH,
    MICRO_OP_FENCE,      /* waits for all before it, and holds back later loads */
    MICRO_OP_STACK_SYNC, /* issued only if the stack engine holds an offset */
} MicroOpKind;

/* The ports that a micro-op may use. */
typedef struct {
    uint8_t port[MAX_PORT_CHOICES]; /* padded with NO_PORT */
    PortMask mask;
} PortChoices;

/* Slots charged to one instruction. */
typedef struct {
    uint64_t slots[SLOT_KIND_COUNT];
} SlotAccount;

/* Multiplying a 16-bit set of registers by this copies it into each field of `shared_values`. */
#define EACH_VALUE UINT64_C(0x0001000100010001)

/* What few micro-ops have, or what seldom matters. */
typedef enum {
    RARE_OPERANDS = 1,      /* its time depends on them */
    RARE_LOCKED = 2,        /* the store of a locked update */
    RARE_DIRTIES_UPPER = 4, /* it writes a whole YMM register */
    RARE_CLEANS_UPPER = 8,
    RARE_KEEPS_UPPER = 16, /* it writes an XMM register with SSE's encoding */
} RareTrait;

/* What takes one issue slot. */
typedef struct {
    uint8_t kind, latency, divider;
    bool moves_stack;  /* through the stack engine */
    PortChoices ports; /* for the computation, or for a store's address */
    uint8_t sources[MAX_SOURCES], results[MAX_RESULTS];
    uint8_t base, index; /* of the address */
    uint8_t size, load_delay;
    bool is_vector, writes_vector;
    uint8_t base_delay;      /* unless the base has just been loaded */
    uint8_t load_wait_count; /* how many more times a load waits for older stores' addresses */
    uint8_t pc_hash;
    uint8_t last_store_hash; /* the `pc_hash` of the store that it last read */
    uint16_t access;         /* its index among the run's addresses, or NO_ACCESS */
    uint16_t instruction;
    uint16_t operands;            /* the index of their word among the run's addresses */
    uint8_t rare;                 /* RareTraits */
    uint64_t shared_bits_written; /* its results, in each field of `shared_values` */
    SlotAccount *account;
} MicroOp;

/* The front end counts time in ticks, so that a micro-op can take a fraction of a cycle. */
enum { TICKS_PER_CYCLE = 720, WINDOW_BITS = 5 };

typedef enum {
    REPEAT_NONE,
    REPEAT_EACH_ELEMENT,
    REPEAT_IN_CHUNKS, /* `rep movs` and `rep stos` */
} Repeat;

/* What the blocks so far have shown of a line of code. */
typedef struct {
    uint8_t micro_ops[LINE_SIZE]; /* in the micro-op cache, of the instruction at each byte */
    uint64_t way_ends;            /* a bit for each instruction that no other may follow in a way */
    bool is_uncacheable;
} LineOfCode;

/* Instructions that are fetched together: they start in one 32-byte window, and only the last may
 * branch. An instruction with `rep` is a fetch group by itself. */
typedef struct {
    uint64_t address, end_address;
    LineOfCode *line;
    uint32_t first_micro_op, end_micro_op;
    uint32_t first_repeated; /* with `rep`, the micro-ops before this one run only once */
    uint16_t first_instruction, end_instruction;
    uint16_t decode_ticks;                  /* for each micro-op, through the legacy decoders */
    uint16_t decode_stall, microcode_stall; /* in cycles */
    uint8_t first_way, end_way;             /* which of its window's ways it occupies */
    uint8_t branch, repeat;
    uint8_t element_size; /* with `rep` */
    bool is_joined;       /* an edit has put the code that its branch went to right after it */
    bool is_inverted;     /* an edit has swapped its branch's two ways */
} FetchGroup;

struct Block {
    FetchGroup *groups;
    const FetchGroup *first_branch; /* or NULL */
    MicroOp *micro_ops;
    SlotAccount *accounts;
    uint64_t *exits;    /* [i] counts the timed passes whose last instruction was i */
    uint16_t *accesses; /* those that micro-ops make */
    bool *unknown;
    uint64_t time;
    uint32_t access_count, instruction_count, shift;
};

typedef LIST(MicroOp) MicroOpList;

/* Turns machine code into micro-ops for one CPU. Its owner calls decoder_free. */
typedef struct {
    const Cpu *cpu;
    ZydisDecoder zydis;
    OperationIndex operations;
    Arena scratch, arena;
    Map line_indexes;
    LIST(LineOfCode *) lines;
    MicroOpList micro_ops; /* of the block being built */
    bool stack_synced;     /* no push, pop or call has come since this block's last sync */
} Decoder;

void decoder_init(Decoder *decoder, const Cpu *cpu);
void decoder_free(Decoder *decoder);

/* The block lives in `arena`. */
Block *block_build(Arena *arena, Decoder *decoder, const BlockShape *shape);

PortChoices port_choices(PortMask mask);
/* Puts `name` in the first of `count` entries that holds `free`, or else over the last. */
void add_register_name(uint8_t *names, size_t count, uint8_t free, uint8_t name);
