/* One Zen 5 core of a Turin EPYC at 3.5 GHz in a virtual machine, with its sibling thread idle and
 * 4 KB pages. Only what differs from Zen 4 is given here.
 *
 * Of the numbers that it shares with Zen 4, these were timed on this core: indexed_load_delay,
 * scaled_load_delay, forward_latency, eliminates_moves, eliminates_extensions, pairs_stores,
 * renames_memory, stream_distance, prefetch_crosses_pages and taken_branch_spacing (it takes two
 * branches a cycle only in empty code). decode_width is for one thread, and
 * stride_distance and the numbers timed on Zen 3 are estimates here.
 *
 * Each number names its source:
 *   amd       AMD's optimization guide 58455, as github.com/jiegec/cpu quotes it
 *   timed     short loops, timed on one such machine
 *   tuned     chosen on the tuning workloads of bench/clock, as timed on one such machine
 *   aida      latency tests in AIDA64 dumps, github.com/InstLatx64/InstLatx64
 *   llvm      `llvm-mca -mcpu=znver4 -instruction-tables`, LLVM 22
 *   others    microbenchmarks by others, chiefly github.com/jiegec/cpu and Chips and Cheese
 *   estimate  our own choice, where nothing is published or the model is simpler than the core */
#include "pipeline/cpu.h"

/* Ports 0 to 5 are the integer pipes, 6 to 9 the address units, 10 to 13 the vector pipes, and 14
 * moves values between the two sides. */
enum {
    ALU = 63,
    MULTIPLY = 7,
    DIVIDE = 1 << 3,
    SHIFT = 7 << 3,
    BRANCH = SHIFT,
    AGU = 15 << 6,
    VECTOR_AGU = 3 << 8,
    F1 = 1 << 11,
    F01 = 3 << 10,
    F12 = 3 << 11,
    F23 = 3 << 12,
    VECTOR = 15 << 10,
};

void cpu_make_zen5(Cpu *cpu)
{
    cpu->caveat = NULL;
    cpu->core.issue_width = 8;                   /* amd */
    cpu->core.reorder_buffer = 448;              /* amd */
    cpu->core.load_buffer = 200;                 /* others */
    cpu->core.pending_loads = 64;                /* amd */
    cpu->core.store_buffer = 104;                /* amd */
    cpu->core.scheduler = 160;                   /* estimate: of 88, 56 and 114, one fills first */
    cpu->core.binds_ports = false;               /* amd: one scheduler for all integer pipes */
    cpu->core.load_ports = AGU;                  /* amd */
    cpu->core.vector_load_ports = VECTOR_AGU;    /* amd */
    cpu->core.vector_store_ports = F23;          /* estimate */
    cpu->core.store_data_ports = ALU;            /* estimate */
    cpu->core.store_address_ports = AGU;         /* amd */
    cpu->core.indexed_store_address_ports = AGU; /* amd */
    cpu->core.failed_forward_latency = 14;       /* timed */
    cpu->core.string_bytes = 64;                 /* estimate */

    cpu->fetch.queue = 96;                               /* estimate */
    cpu->fetch.micro_op_cache = (CacheGeometry){64, 16}; /* amd */
    cpu->fetch.micro_ops_per_way = 6;                    /* amd */
    cpu->fetch.ways_per_window = 6;                      /* estimate */
    cpu->fetch.cached_width = 12;                        /* amd */
    cpu->fetch.lines_ahead = 12;                         /* timed */

    cpu->branch.counter_bits = 15;                         /* estimate */
    cpu->branch.history_bits = 13;                         /* estimate */
    cpu->branch.target_buffer = (CacheGeometry){2048, 12}; /* amd: both levels */
    cpu->branch.near_targets = (CacheGeometry){2048, 8};   /* amd */
    cpu->branch.return_stack = 52;                         /* amd */
    cpu->branch.late_delay = 1;                            /* tuned */
    cpu->branch.return_delay = 0;                          /* tuned */
    cpu->branch.recovery = 11;                             /* tuned; 9 as timed, with refetch */
    cpu->branch.refetch = 7;                               /* timed, with recovery */

    cpu->memory.l1 = (CacheLevel){{64, 12}, 4};         /* amd */
    cpu->memory.l2 = (CacheLevel){{1024, 16}, 14, 1};   /* amd */
    cpu->memory.l3 = (CacheLevel){{32768, 16}, 47, 2};  /* amd; timed */
    cpu->memory.dram = (CacheLevel){{0, 0}, 480, 7, 1}; /* timed */
    cpu->memory.fill_buffers = 48;                      /* estimate: amd gives 124 */
    cpu->memory.tlb = (CacheGeometry){8, 12};           /* amd: 96 entries */
    cpu->memory.second_tlb = (CacheGeometry){256, 16};  /* amd */
    cpu->memory.page_walk = 60;                         /* timed, with nested paging */
    cpu->memory.stride_limit = 16384;                   /* timed */

    /* All are timed, under Linux's default mitigations. */
    cpu->kernel = (KernelTable){.call = 580,
                                .path_call = 5300,
                                .map_call = 5300,
                                .read_call = 1600,
                                .write_call = 7100,
                                .read_kilobyte = 130,
                                .write_kilobyte = 670,
                                .send_kilobyte = 370,
                                .thread = 79000,
                                .fork = 2100000,
                                .exec = 810000,
                                .fault = 6200,
                                .file_fault = 34000,
                                .huge_fault = 290000};

    /* {micro-ops, latency, ports, the others' ports, divider}; aida and llvm unless marked */
    cpu->timings[OPERATION_UNKNOWN] = (OpTiming){1, 1, ALU}; /* estimate */
    cpu->timings[OPERATION_MOVE] = (OpTiming){1, 1, ALU};
    cpu->timings[OPERATION_ALU] = (OpTiming){1, 1, ALU};
    cpu->timings[OPERATION_LEA] = (OpTiming){1, 1, ALU};
    cpu->timings[OPERATION_SLOW_LEA] = (OpTiming){2, 2, ALU, ALU};
    cpu->timings[OPERATION_SHIFT] = (OpTiming){1, 1, SHIFT};
    cpu->timings[OPERATION_SHIFT_BY_CL] = (OpTiming){1, 1, SHIFT};
    cpu->timings[OPERATION_DOUBLE_SHIFT] = (OpTiming){4, 2, SHIFT, ALU};
    cpu->timings[OPERATION_TWO_FLAG_SELECT] = (OpTiming){1, 1, ALU};
    cpu->timings[OPERATION_SELECT] = (OpTiming){1, 1, ALU};
    cpu->timings[OPERATION_TWO_STEP_ALU] = (OpTiming){1, 1, ALU};
    cpu->timings[OPERATION_EXCHANGE] = (OpTiming){2, 1, ALU, 0};
    cpu->timings[OPERATION_COMPARE_EXCHANGE] = (OpTiming){5, 3, ALU, ALU};
    cpu->timings[OPERATION_BIT_COUNT] = (OpTiming){1, 1, SHIFT};
    cpu->timings[OPERATION_BIT_SCAN] = (OpTiming){1, 1, SHIFT};
    cpu->timings[OPERATION_BIT_MIX] = (OpTiming){1, 3, SHIFT};
    cpu->timings[OPERATION_MULTIPLY] = (OpTiming){1, 3, MULTIPLY};
    cpu->timings[OPERATION_WIDE_MULTIPLY] = (OpTiming){2, 4, MULTIPLY, MULTIPLY};
    cpu->timings[OPERATION_DIVIDE_32] = (OpTiming){2, 11, DIVIDE, ALU, 6};
    cpu->timings[OPERATION_DIVIDE_64] = (OpTiming){2, 12, DIVIDE, ALU, 7};
    cpu->timings[OPERATION_SIGNED_DIVIDE_64] = (OpTiming){2, 12, DIVIDE, ALU, 7};
    cpu->timings[OPERATION_JUMP] = (OpTiming){1, 1, BRANCH};
    cpu->timings[OPERATION_BRANCH] = (OpTiming){1, 1, BRANCH};
    cpu->timings[OPERATION_STRING_START] = (OpTiming){40, 30, ALU, DIVIDE}; /* estimate */
    cpu->timings[OPERATION_STRING_STEP] = (OpTiming){3, 2, ALU, ALU};       /* estimate */
    cpu->timings[OPERATION_FENCE] = (OpTiming){4, 12, ALU, ALU};            /* from a locked add */
    cpu->timings[OPERATION_LIGHT_FENCE] = (OpTiming){2, 4, ALU, 0};         /* estimate */
    cpu->timings[OPERATION_PAUSE] = (OpTiming){4, 65, ALU, ALU};
    cpu->timings[OPERATION_SYSTEM] = (OpTiming){32, 40, ALU, ALU}; /* estimate: no kernel time */
    cpu->timings[OPERATION_CONTROL_WORD] = (OpTiming){3, 5, ALU, ALU}; /* estimate */
    cpu->timings[OPERATION_VECTOR_ALU] = (OpTiming){1, 2, VECTOR};
    cpu->timings[OPERATION_VECTOR_SHIFT] = (OpTiming){1, 2, VECTOR};
    cpu->timings[OPERATION_VECTOR_BLEND] = (OpTiming){1, 2, F01};
    cpu->timings[OPERATION_BROADCAST] = (OpTiming){1, 2, F12};
    cpu->timings[OPERATION_SCALAR_MOVE] = (OpTiming){1, 2, VECTOR};
    cpu->timings[OPERATION_SHUFFLE] = (OpTiming){1, 2, VECTOR};
    cpu->timings[OPERATION_FLOAT_ADD] = (OpTiming){1, 2, F23};
    cpu->timings[OPERATION_CARRYLESS_MULTIPLY] = (OpTiming){4, 5, F01, F01};
    cpu->timings[OPERATION_DIVIDE_SINGLE] = (OpTiming){1, 10, F1, 0, 3};
    cpu->timings[OPERATION_DIVIDE_DOUBLE] = (OpTiming){1, 13, F1, 0, 4};
    cpu->timings[OPERATION_ROOT_DOUBLE] = (OpTiming){1, 20, F1, 0, 8};
    cpu->timings[OPERATION_X87_MOVE] = (OpTiming){1, 2, F01};
    cpu->timings[OPERATION_X87_ADD] = (OpTiming){1, 6, F23};
    cpu->timings[OPERATION_X87_MULTIPLY] = (OpTiming){1, 6, F01};
    cpu->timings[OPERATION_X87_FUNCTION] = (OpTiming){50, 140, F1, VECTOR, 40}; /* estimate */
}
