/* One Zen 5 core of a Turin EPYC at 3.5 GHz in a virtual machine, with its sibling thread idle and
 * 4 KB pages. It has not been validated on real programs.
 *
 * Each number names its source:
 *   amd       AMD's optimization guide 58455, as github.com/jiegec/cpu quotes it
 *   timed     short loops, timed on one such machine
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
    F03 = 9 << 10,
    VECTOR = 15 << 10,
    TRANSFER = 1 << 14,
};

const Cpu cpu_zen5 = {
    .name = "zen5",
    .caveat = "it has not been validated against a real CPU",

    .core.issue_width = 8,                   /* amd */
    .core.retire_width = 8,                  /* amd */
    .core.reorder_buffer = 448,              /* amd */
    .core.load_buffer = 200,                 /* others */
    .core.store_buffer = 104,                /* amd */
    .core.scheduler = 160,                   /* estimate: of 88, 56 and 114, one fills first */
    .core.issue_to_dispatch = 4,             /* estimate */
    .core.binds_ports = false,               /* amd: one scheduler for all integer pipes */
    .core.port_imbalance = 3,                /* unused */
    .core.load_ports = AGU,                  /* amd */
    .core.vector_load_ports = VECTOR_AGU,    /* amd */
    .core.vector_store_ports = F23,          /* estimate */
    .core.store_data_ports = ALU,            /* estimate */
    .core.store_address_ports = AGU,         /* amd */
    .core.indexed_store_address_ports = AGU, /* amd */
    .core.indexed_load_delay = 0,            /* timed */
    .core.scaled_load_delay = 1,             /* timed */
    .core.vector_load_delay = 3,             /* amd */
    .core.forward_latency = 7,               /* timed */
    .core.failed_forward_latency = 14,       /* timed */
    .core.alias_delay = 6,                   /* estimate: as on Zen 3 */
    .core.caution = 15,                      /* estimate: as on Skylake */
    .core.string_bytes = 64,                 /* estimate */
    .core.eliminates_moves = true,           /* timed */
    .core.eliminates_extensions = false,     /* timed */
    .core.fuses_branches = true,             /* amd */
    .core.pairs_stores = true,               /* timed */
    .core.renames_memory = true,             /* timed */

    .fetch.queue = 96,                  /* estimate */
    .fetch.micro_op_cache = {64, 16},   /* amd */
    .fetch.micro_ops_per_way = 6,       /* amd */
    .fetch.ways_per_window = 6,         /* estimate */
    .fetch.cached_width = 12,           /* amd */
    .fetch.decode_width = 4,            /* amd: for one thread */
    .fetch.decode_bytes = 32,           /* amd */
    .fetch.decode_switch = 2,           /* estimate */
    .fetch.microcode_switch = 2,        /* estimate */
    .fetch.taken_branch_spacing = 1,    /* timed: two a cycle only in empty code */
    .fetch.lines_ahead = 12,            /* timed */
    .fetch.instruction_cache = {64, 8}, /* amd */
    .fetch.instruction_tlb = {8, 8},    /* amd: 64 entries */

    .branch.counter_bits = 15,                 /* estimate */
    .branch.history_bits = 13,                 /* estimate */
    .branch.indirect_bits = 10,                /* amd: 3,072 entries */
    .branch.history_lengths = {4, 12, 32, 96}, /* estimate */
    .branch.target_buffer = {2048, 12},        /* amd: both levels */
    .branch.near_targets = {2048, 8},          /* amd */
    .branch.late_delay = 2,                    /* estimate: as on Zen 3 */
    .branch.return_stack = 52,                 /* amd */
    .branch.recovery = 9,                      /* timed, with refetch */
    .branch.refetch = 6,                       /* timed, with recovery */
    .branch.return_delay = 2,                  /* amd */
    .branch.decode_resteer = 8,                /* estimate */

    .memory.l1 = {{64, 12}, 4},            /* amd */
    .memory.l2 = {{1024, 16}, 14, 1},      /* amd */
    .memory.l3 = {{32768, 16}, 47, 2},     /* amd; timed */
    .memory.dram = {{0, 0}, 480, 7, 1},    /* timed */
    .memory.fill_buffers = 48,             /* estimate: amd gives 124 */
    .memory.l2_misses = 64,                /* estimate */
    .memory.split_load_delay = 1,          /* amd */
    .memory.tlb = {8, 12},                 /* amd: 96 entries */
    .memory.second_tlb = {256, 16},        /* amd */
    .memory.second_tlb_latency = 7,        /* others */
    .memory.page_walkers = 6,              /* amd */
    .memory.page_walk = 60,                /* timed, with nested paging */
    .memory.streams = 32,                  /* estimate */
    .memory.stream_distance = 64,          /* timed */
    .memory.stream_degree = 4,             /* estimate */
    .memory.stride_limit = 16384,          /* timed */
    .memory.stride_distance = 8,           /* estimate */
    .memory.prefetch_crosses_pages = true, /* timed */

    /* {micro-ops, latency, ports, the other micro-ops' ports, divider}; aida and llvm unless marked
     */
    .timings[OPERATION_UNKNOWN] = {1, 1, ALU}, /* estimate */
    .timings[OPERATION_NOP] = {1, 0},
    .timings[OPERATION_PREFETCH] = {1, 0},
    .timings[OPERATION_MOVE] = {1, 1, ALU},
    .timings[OPERATION_ALU] = {1, 1, ALU},
    .timings[OPERATION_LEA] = {1, 1, ALU},
    .timings[OPERATION_SLOW_LEA] = {2, 2, ALU, ALU},
    .timings[OPERATION_SHIFT] = {1, 1, SHIFT},
    .timings[OPERATION_SHIFT_BY_CL] = {1, 1, SHIFT},
    .timings[OPERATION_DOUBLE_SHIFT] = {4, 2, SHIFT, ALU},
    .timings[OPERATION_TWO_FLAG_SELECT] = {1, 1, ALU},
    .timings[OPERATION_SELECT] = {1, 1, ALU},
    .timings[OPERATION_TWO_STEP_ALU] = {1, 1, ALU},
    .timings[OPERATION_EXCHANGE] = {2, 1, ALU, 0},
    .timings[OPERATION_COMPARE_EXCHANGE] = {5, 3, ALU, ALU},
    .timings[OPERATION_BIT_COUNT] = {1, 1, SHIFT},
    .timings[OPERATION_BIT_SCAN] = {1, 1, SHIFT},
    .timings[OPERATION_BIT_MIX] = {1, 3, SHIFT},
    .timings[OPERATION_MULTIPLY] = {1, 3, MULTIPLY},
    .timings[OPERATION_WIDE_MULTIPLY] = {2, 4, MULTIPLY, MULTIPLY},
    .timings[OPERATION_DIVIDE_32] = {2, 11, DIVIDE, ALU, 6},
    .timings[OPERATION_DIVIDE_64] = {2, 12, DIVIDE, ALU, 7},
    .timings[OPERATION_SIGNED_DIVIDE_64] = {2, 12, DIVIDE, ALU, 7},
    .timings[OPERATION_JUMP] = {1, 1, BRANCH},
    .timings[OPERATION_BRANCH] = {1, 1, BRANCH},
    .timings[OPERATION_STRING_START] = {40, 30, ALU, DIVIDE}, /* estimate */
    .timings[OPERATION_STRING_STEP] = {3, 2, ALU, ALU},       /* estimate */
    .timings[OPERATION_FENCE] = {4, 12, ALU, ALU},            /* from a locked add */
    .timings[OPERATION_LIGHT_FENCE] = {2, 4, ALU, 0},         /* estimate */
    .timings[OPERATION_PAUSE] = {4, 65, ALU, ALU},
    .timings[OPERATION_SYSTEM] = {32, 40, ALU, ALU},     /* estimate: no kernel time */
    .timings[OPERATION_CONTROL_WORD] = {3, 5, ALU, ALU}, /* estimate */
    .timings[OPERATION_ZERO_UPPER] = {1, 0},
    .timings[OPERATION_VECTOR_MOVE] = {1, 1, VECTOR},
    .timings[OPERATION_VECTOR_TRANSFER] = {1, 4, TRANSFER},
    .timings[OPERATION_VECTOR_ALU] = {1, 2, VECTOR},
    .timings[OPERATION_VECTOR_SHIFT] = {1, 2, VECTOR},
    .timings[OPERATION_VECTOR_BLEND] = {1, 2, F01},
    .timings[OPERATION_BROADCAST] = {1, 2, F12},
    .timings[OPERATION_SCALAR_MOVE] = {1, 2, VECTOR},
    .timings[OPERATION_SHUFFLE] = {1, 2, VECTOR},
    .timings[OPERATION_LANE_SHUFFLE] = {1, 3, F12},
    .timings[OPERATION_ELEMENT_MOVE] = {2, 5, F12, TRANSFER},
    .timings[OPERATION_HORIZONTAL] = {4, 5, F23, F12},
    .timings[OPERATION_TWO_STEP_FLOAT] = {1, 3, F03},
    .timings[OPERATION_VECTOR_MULTIPLY] = {1, 3, F03},
    .timings[OPERATION_FLOAT_ADD] = {1, 2, F23},
    .timings[OPERATION_FLOAT_COMPARE] = {1, 2, F01},
    .timings[OPERATION_FLOAT_MULTIPLY] = {1, 3, F01},
    .timings[OPERATION_MULTIPLY_ADD] = {1, 4, F01},
    .timings[OPERATION_INTEGER_CONVERT] = {2, 6, F23, TRANSFER}, /* estimate: as on Zen 3 */
    .timings[OPERATION_CONVERT] = {1, 4, F23},
    .timings[OPERATION_ESTIMATE] = {1, 4, F01},
    .timings[OPERATION_CARRYLESS_MULTIPLY] = {4, 5, F01, F01},
    .timings[OPERATION_DIVIDE_SINGLE] = {1, 10, F1, 0, 3},
    .timings[OPERATION_DIVIDE_DOUBLE] = {1, 13, F1, 0, 4},
    .timings[OPERATION_ROOT_DOUBLE] = {1, 20, F1, 0, 8},
    .timings[OPERATION_TEXT_COMPARE] = {4, 8, F01, F01},
    .timings[OPERATION_GATHER] = {16, 10, VECTOR, VECTOR}, /* estimate, less the loads */
    .timings[OPERATION_X87_MOVE] = {1, 2, F01},
    .timings[OPERATION_X87_ADD] = {1, 6, F23},
    .timings[OPERATION_X87_MULTIPLY] = {1, 6, F01},
    .timings[OPERATION_X87_DIVIDE] = {1, 15, F1, 0, 5},
    .timings[OPERATION_X87_FUNCTION] = {50, 140, F1, VECTOR, 40}, /* estimate */
};
