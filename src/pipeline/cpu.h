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
    MICROCODE_THRESHOLD = 4, /* an instruction with more micro-ops comes from microcode */
};

enum { LINE_BITS = 6, LINE_SIZE = 1 << LINE_BITS, PAGE_BITS = 12 };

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
    uint32_t scheduler; /* unfused micro-ops */
    uint32_t issue_to_dispatch;
    bool binds_ports;        /* at rename; otherwise a micro-op takes whichever is free first */
    uint32_t port_imbalance; /* in binding, a port this much busier than the idlest is avoided */
    PortMask load_ports, vector_load_ports;
    PortMask store_data_ports, vector_store_ports;
    PortMask store_address_ports, indexed_store_address_ports;
    /* A load gets one of these: vector before scaled, and scaled before indexed. */
    uint32_t indexed_load_delay, scaled_load_delay, vector_load_delay;
    uint32_t forward_latency, failed_forward_latency;
    uint32_t alias_delay; /* 4 KB aliasing with a store in flight */
    /* After a load has met a store, it waits this many times for older stores' addresses. In a
     * table's file this is `caution`. */
    uint32_t load_wait_count;
    uint32_t string_bytes;     /* what one step of `rep movs` or `rep stos` moves */
    uint32_t shared_registers; /* integer values that eliminated moves can share; 0: any number */
    bool eliminates_moves;
    bool eliminates_extensions; /* `movzx` from a byte */
    bool fuses_branches, splits_indexed_avx;
    bool splits_wide_divides; /* a 256-bit divide holds the divider twice as long */
    bool pairs_stores;        /* two stores to one line are written in one cycle */
    bool renames_memory;      /* an integer load gets its usual store's data without delay */
} CoreTable;

typedef struct {
    uint32_t queue;
    CacheGeometry micro_op_cache; /* indexed by 32-byte window */
    uint32_t micro_ops_per_way, ways_per_window, cached_width;
    uint32_t decode_width, decode_bytes;
    uint32_t decode_switch, microcode_switch, length_prefix_stall;
    uint32_t taken_branch_spacing; /* between two different taken branches */
    uint32_t lines_ahead;          /* misses that overlap in straight-line code */
    CacheGeometry instruction_cache, instruction_tlb;
} FetchTable;

typedef struct {
    uint32_t counter_bits, history_bits, indirect_bits; /* log2 of each table's entries */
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
    uint32_t page_walk; /* on top of loading the page table entry */
    uint32_t streams, stream_distance, stream_degree;
    uint32_t stride_limit;    /* in bytes; 0 turns the stride prefetcher off */
    uint32_t stride_distance; /* in strides */
    bool prefetch_crosses_pages;
    bool pairs_lines; /* a miss in L2 also fetches the other half of its 128 bytes */
} MemoryTable;

struct Cpu {
    const char *name;
    const char *base;   /* the shipped table that a file starts from; a shipped table's own name */
    const char *caveat; /* why its figures deserve less trust, or NULL */
    CoreTable core;
    FetchTable fetch;
    BranchTable branch;
    MemoryTable memory;
    OpTiming timings[OPERATION_COUNT];
};

extern const Cpu cpu_skylake_server, cpu_golden_cove, cpu_zen4;
/* Changes a copy of Skylake server's table. */
void cpu_make_skylake_client(Cpu *cpu);
/* Each changes a copy of Zen 4's table. */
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
