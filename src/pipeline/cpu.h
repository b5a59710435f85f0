/* A CPU as a table of numbers. Times are in cycles, and micro-ops are counted in the fused domain
 * unless a field says otherwise. */
#pragma once

#include "isa/x86/operation.h"
#include "pipeline/simulator.h"

/* What the model has room for. */
enum {
    MAX_PORTS = 15,
    MAX_PORT_CHOICES = 6, /* for one micro-op */
    MAX_BUFFER = 256,     /* entries in the load or store buffer */
    MAX_WINDOW = 512,     /* entries in the reorder buffer or the micro-op queue */
    MAX_SCHEDULER = 250,
    MAX_POOL = 64, /* fill buffers, L2 misses in flight or page walkers */
    MAX_STREAMS = 64,
    MAX_SHARED_REGISTERS = 4,
    MAX_RETURN_STACK = 64,
    MAX_HISTORY = 255,
    HISTORY_TABLES = 4,
    MAX_DIVIDER = 80,        /* the cycles for which one micro-op may hold it */
    SOONEST_COMMIT = 3,      /* the cycles from a store's dispatch until it can be written */
    MICROCODE_THRESHOLD = 4, /* an instruction with more micro-ops comes from microcode */
};

enum { LINE_BITS = 6, LINE_SIZE = 1 << LINE_BITS, PAGE_BITS = 12, HUGE_PAGE_BITS = 21 };

/* Bit N stands for port N. */
typedef uint16_t PortMask;

/* The register form of an operation. Its first micro-op gives the result; the others only take
 * slots and ports. A micro-op with no ports is done at rename. */
typedef struct {
    uint8_t micro_ops, latency;
    PortMask ports, other_ports;
    uint8_t divider; /* cycles for which it holds the divider, for up to 128 bits */
} OpTiming;

/* `sets` is a power of two. */
typedef struct {
    uint32_t sets, ways;
} CacheGeometry;

typedef struct {
    CacheGeometry geometry;
    uint32_t latency;         /* from the start of a load to its use */
    uint32_t cycles_per_line; /* the most that one core can stream from here, beyond L1 */
    uint32_t write_back;      /* the extra cycles for a dirty line */
} CacheLevel;

typedef struct {
    uint32_t issue_width, retire_width;
    uint32_t reorder_buffer, load_buffer, store_buffer;
    uint32_t pending_loads;     /* from the oldest that lacks its data; 0: the whole buffer */
    uint32_t scheduler;         /* unfused micro-ops */
    uint32_t compute_scheduler; /* the most of those that may be other than loads and addresses */
    uint32_t release_delay;     /* from a micro-op's dispatch until its entry is free */
    uint32_t issue_to_dispatch;
    bool binds_ports;        /* at rename; otherwise a micro-op takes whichever is free first */
    uint32_t port_imbalance; /* in binding, a port this much busier than the idlest is avoided */
    PortMask load_ports, vector_load_ports;
    PortMask store_data_ports, vector_store_ports;
    PortMask store_address_ports, indexed_store_address_ports;
    /* A load gets one of these: vector before scaled, and scaled before indexed. */
    uint32_t indexed_load_delay, scaled_load_delay, vector_load_delay;
    uint32_t computed_base_delay; /* for any other load, unless its base has just been loaded */
    uint32_t forward_latency, failed_forward_latency;
    uint32_t alias_delay; /* 4 KB aliasing with a store in flight */
    /* After a load has met a store, it waits this many times for older stores' addresses. In a
     * table's file this is `caution`. */
    uint32_t load_wait_count;
    uint32_t address_lead;     /* such a load starts this long before they are known */
    uint32_t ordering_clear;   /* lost when a load has passed a store that it overlaps */
    uint32_t quotient_bits;    /* a division takes a cycle more for each so many; 0: it does not */
    uint32_t wide_dividend;    /* extra for a dividend of over 64 bits */
    uint32_t denormal_assist;  /* when a product or quotient involves a denormal */
    uint32_t split_lock;       /* for a locked update that crosses a line */
    uint32_t string_bytes;     /* what one step of `rep movs` or `rep stos` moves */
    uint32_t shared_registers; /* integer values that eliminated moves can share; 0: any number */
    uint32_t shared_vectors;   /* the same for vector values */
    bool eliminates_moves;
    bool eliminates_extensions; /* `movzx` from a byte */
    bool fuses_branches, splits_indexed_avx;
    bool splits_wide_divides;  /* a 256-bit divide holds the divider twice as long */
    bool pairs_stores;         /* two stores to one line are written in one cycle */
    bool failed_forward_waits; /* until the store has retired, and not only executed */
    bool stores_miss_again;    /* if their line leaves L1 while they wait to be written */
    bool counts_wait;          /* popcnt waits for the old value of its result */
    bool merges_upper;         /* an SSE result is merged with a YMM register's dirty upper half */
    bool renames_memory;       /* an integer load gets its usual store's data without delay */
} CoreTable;

typedef struct {
    uint32_t queue;
    CacheGeometry micro_op_cache; /* indexed by 32-byte window */
    uint32_t micro_ops_per_way, ways_per_window, cached_width;
    uint32_t decode_width, decode_bytes;
    uint32_t decode_switch, microcode_switch, length_prefix_stall;
    uint32_t taken_branch_spacing; /* between two different taken branches */
    /* A line stays out of the micro-op cache if a jump crosses or ends at a 32-byte boundary. */
    bool has_jump_erratum;
    bool rejects_dense_lines;  /* so does one with a window that needs over `ways_per_window` */
    bool branch_ends_decoding; /* the decoders take nothing after a branch in its cycle */
    uint32_t lines_ahead;      /* misses that overlap in straight-line code */
    CacheGeometry instruction_cache, instruction_tlb;
} FetchTable;

typedef struct {
    uint32_t counter_bits, history_bits, indirect_bits; /* log2 of each table's entries */
    uint32_t history_tables;                            /* how many of these are used: */
    uint32_t history_lengths[HISTORY_TABLES];           /* in taken branches, ascending */
    CacheGeometry target_buffer;                        /* the whole BTB */
    CacheGeometry near_targets;                         /* its first level */
    uint32_t late_delay; /* in fetching, if that level lacks a branch or history overrules it */
    uint32_t return_stack;
    uint32_t recovery, refetch; /* after a mispredict; the refetch follows the recovery */
    uint32_t return_delay;      /* in fetching after a return */
    uint32_t decode_resteer;    /* after a taken branch that the target buffer lacks */
} BranchTable;

typedef struct {
    CacheLevel l1, l2, l3, dram;
    uint32_t fill_buffers, l2_misses, split_load_delay;
    CacheGeometry tlb, second_tlb; /* the L1 and L2 TLBs */
    uint32_t second_tlb_latency, page_walkers;
    uint32_t page_walk;      /* on top of loading the page table entry */
    CacheGeometry huge_tlb;  /* the L1 TLB for 2 MB pages */
    bool unasked_huge_pages; /* Linux's `always`; otherwise only after MADV_HUGEPAGE */
    /* A line that another core keeps using takes `line_transfer` to come, and stays `line_hold`. */
    uint32_t line_transfer, line_hold;
    uint32_t streams, stream_distance, stream_degree;
    uint32_t stride_limit;    /* in bytes; 0 turns the stride prefetcher off */
    uint32_t stride_distance; /* in strides */
    bool prefetch_crosses_pages;
    bool pairs_lines; /* a miss in L2 also fetches the other half of its 128 bytes */
} MemoryTable;

/* What Linux takes. Each system call costs `call`, and those of some kinds cost more. */
typedef struct {
    uint32_t call, path_call, map_call;
    uint32_t read_call, write_call, send_call; /* writing goes to a file, and sending to a pipe */
    uint32_t read_kilobyte, write_kilobyte, send_kilobyte;
    uint32_t thread, fork, exec;            /* each with its end */
    uint32_t fault, file_fault, huge_fault; /* each with the release of its pages */
} KernelTable;

struct Cpu {
    const char *name;
    const char *base;   /* the shipped table that a file starts from; a shipped table's own name */
    const char *caveat; /* why its figures deserve less trust, or NULL */
    const char *host;   /* the CPU that it was calibrated on, in words, or NULL */
    CoreTable core;
    FetchTable fetch;
    BranchTable branch;
    MemoryTable memory;
    KernelTable kernel;
    OpTiming timings[OPERATION_COUNT];
};

extern const Cpu cpu_skylake_server, cpu_golden_cove, cpu_zen4;
/* Changes a copy of Skylake server's table. */
void cpu_make_skylake_client(Cpu *cpu);
/* Each changes a copy of Zen 4's table. */
void cpu_make_zen1(Cpu *cpu);
void cpu_make_zen3(Cpu *cpu);
void cpu_make_zen5(Cpu *cpu);

static inline uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}
