/* One Zen 4 core of a Genoa EPYC at 3.5 GHz, with its sibling thread idle and 4 KB pages. It has
 * not been validated.
 *
 * Each number names its source:
 *   amd       AMD's optimization guide 57647, as LLVM's X86ScheduleZnver4.td and
 *             github.com/jiegec/cpu quote it
 *   aida      latency tests in AIDA64 dumps, github.com/InstLatx64/InstLatx64
 *   llvm      `llvm-mca -mcpu=znver4 -instruction-tables`, LLVM 22
 *   others    microbenchmarks by others, chiefly github.com/jiegec/cpu and Chips and Cheese
 *   timed, tuned  as in the table of the core that is named
 *   estimate  our own choice, where nothing is published or the model is simpler than the core */
#include "pipeline/cpu.h"
#include "pipeline/cpus/usual_kernel.h"

/* Ports 0 to 3 are the integer pipes, 4 a branch unit, 5 to 7 the address units, 8 and 9 take
 * stores' data, 10 to 13 are the vector pipes, and 14 moves values between the two sides. */
enum {
    ALU = 15,
    DIVIDE = 1 << 0,
    MULTIPLY = 1 << 1,
    SHIFT = 3 << 1,
    SELECT = 1 << 0 | 1 << 3,
    BRANCH = 1 << 0 | 1 << 4,
    AGU = 7 << 5,
    VECTOR_AGU = 3 << 5,
    STORE_DATA = 3 << 8,
    F1 = 1 << 11,
    F01 = 3 << 10,
    F12 = 3 << 11,
    F23 = 3 << 12,
    F03 = 9 << 10,
    VECTOR = 15 << 10,
    TRANSFER = 1 << 14,
};

const Cpu cpu_zen4 = {
    .name = "zen4",
    .caveat = "it has not been validated against a real CPU",

    .core.issue_width = 6,                   /* amd */
    .core.retire_width = 8,                  /* amd */
    .core.reorder_buffer = 320,              /* amd */
    .core.load_buffer = 136,                 /* amd */
    .core.pending_loads = 48,                /* amd */
    .core.store_buffer = 64,                 /* amd */
    .core.scheduler = 128,                   /* estimate: of 96 and 64, one fills first */
    .core.compute_scheduler = 200,           /* estimate: no limit of its own */
    .core.release_delay = 6,                 /* tuned on Zen 1 and Zen 3 */
    .core.issue_to_dispatch = 4,             /* estimate */
    .core.binds_ports = true,                /* amd: a scheduler for each integer pipe */
    .core.port_imbalance = 3,                /* estimate */
    .core.load_ports = AGU,                  /* amd */
    .core.vector_load_ports = VECTOR_AGU,    /* amd */
    .core.vector_store_ports = TRANSFER,     /* amd: one a cycle */
    .core.store_data_ports = STORE_DATA,     /* amd: two a cycle */
    .core.store_address_ports = AGU,         /* amd */
    .core.indexed_store_address_ports = AGU, /* amd */
    .core.indexed_load_delay = 0,            /* estimate: as on Zen 5 */
    .core.scaled_load_delay = 1,             /* amd */
    .core.vector_load_delay = 3,             /* amd */
    .core.forward_latency = 7,               /* estimate: as on Zen 5 */
    .core.failed_forward_latency = 19,       /* estimate */
    .core.alias_delay = 6,                   /* timed on Zen 3 */
    .core.load_wait_count = 15,              /* estimate: as on Skylake */
    .core.address_lead = 4,                  /* tuned on Zen 1 */
    .core.ordering_clear = 20,               /* estimate: as a mispredict */
    .core.quotient_bits = 9,                 /* amd */
    .core.split_lock = 1500,                 /* estimate */
    .core.failed_forward_waits = true,       /* estimate: as on Skylake */
    .core.stores_miss_again = true,          /* estimate */
    .core.string_bytes = 32,                 /* estimate */
    .core.eliminates_moves = true,           /* amd */
    .core.eliminates_extensions = false,     /* estimate: as on Zen 5 */
    .core.fuses_branches = true,             /* amd */
    .core.pairs_stores = true,               /* amd */
    .core.renames_memory = true,             /* estimate: as on Zen 5 */

    .fetch.queue = 72,                  /* estimate */
    .fetch.micro_op_cache = {64, 12},   /* amd */
    .fetch.micro_ops_per_way = 9,       /* amd */
    .fetch.ways_per_window = 4,         /* estimate */
    .fetch.cached_width = 9,            /* amd */
    .fetch.decode_width = 4,            /* amd */
    .fetch.decode_bytes = 32,           /* amd */
    .fetch.decode_switch = 2,           /* estimate */
    .fetch.microcode_switch = 2,        /* estimate */
    .fetch.taken_branch_spacing = 1,    /* estimate */
    .fetch.lines_ahead = 8,             /* estimate */
    .fetch.instruction_cache = {64, 8}, /* amd */
    .fetch.instruction_tlb = {8, 8},    /* amd: 64 entries */

    .branch.counter_bits = 14,                 /* estimate */
    .branch.history_bits = 12,                 /* estimate */
    .branch.indirect_bits = 10,                /* amd: 3,072 entries */
    .branch.history_tables = 4,                /* estimate */
    .branch.history_lengths = {4, 12, 32, 96}, /* estimate */
    .branch.target_buffer = {1024, 9},         /* amd: both levels */
    .branch.near_targets = {256, 6},           /* amd: 1,536 entries */
    .branch.late_delay = 2,                    /* timed on Zen 3 */
    .branch.return_stack = 32,                 /* amd */
    .branch.recovery = 8,                      /* estimate: amd gives 11 to 18 in all */
    .branch.refetch = 4,                       /* estimate */
    .branch.return_delay = 2,                  /* timed on Zen 3 */
    .branch.decode_resteer = 8,                /* estimate */

    .memory.l1 = {{64, 8}, 4},             /* amd */
    .memory.l2 = {{2048, 8}, 14, 2},       /* amd; estimate */
    .memory.l3 = {{32768, 16}, 50, 3},     /* amd; estimate */
    .memory.dram = {{0, 0}, 430, 7, 1},    /* estimate */
    .memory.fill_buffers = 24,             /* amd */
    .memory.l2_misses = 64,                /* estimate */
    .memory.split_load_delay = 1,          /* amd */
    .memory.tlb = {8, 9},                  /* amd: 72 entries */
    .memory.second_tlb = {128, 24},        /* amd: 3,072 entries */
    .memory.second_tlb_latency = 7,        /* others */
    .memory.page_walkers = 6,              /* amd */
    .memory.page_walk = 20,                /* estimate */
    .memory.huge_tlb = {8, 9},             /* amd: the same 72 entries */
    .memory.line_transfer = 100,           /* others: within a complex of cores */
    .memory.line_hold = 30,                /* estimate */
    .memory.streams = 32,                  /* estimate */
    .memory.stream_distance = 64,          /* estimate */
    .memory.stream_degree = 4,             /* estimate */
    .memory.stride_limit = 4096,           /* aida */
    .memory.stride_distance = 8,           /* aida */
    .memory.prefetch_crosses_pages = true, /* aida */

    .kernel = USUAL_KERNEL,

    /* {micro-ops, latency, ports, the others' ports, divider}; aida and llvm unless marked */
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
    .timings[OPERATION_TWO_FLAG_SELECT] = {1, 1, SELECT},
    .timings[OPERATION_SELECT] = {1, 1, SELECT},
    .timings[OPERATION_TWO_STEP_ALU] = {1, 1, ALU},
    .timings[OPERATION_EXCHANGE] = {2, 1, ALU, 0},
    .timings[OPERATION_COMPARE_EXCHANGE] = {5, 3, ALU, ALU},
    .timings[OPERATION_BIT_COUNT] = {1, 1, ALU},
    .timings[OPERATION_BIT_SCAN] = {1, 1, ALU},
    .timings[OPERATION_BIT_MIX] = {1, 3, MULTIPLY},
    .timings[OPERATION_MULTIPLY] = {1, 3, MULTIPLY},
    .timings[OPERATION_WIDE_MULTIPLY] = {2, 4, MULTIPLY, ALU},
    .timings[OPERATION_DIVIDE_32] = {2, 12, DIVIDE, ALU, 6},
    .timings[OPERATION_DIVIDE_64] = {2, 13, DIVIDE, ALU, 7},
    .timings[OPERATION_SIGNED_DIVIDE_64] = {2, 13, DIVIDE, ALU, 7},
    .timings[OPERATION_JUMP] = {1, 1, BRANCH},
    .timings[OPERATION_BRANCH] = {1, 1, BRANCH},
    .timings[OPERATION_STRING_START] = {40, 30, ALU, DIVIDE}, /* estimate */
    .timings[OPERATION_STRING_STEP] = {3, 2, ALU, ALU},       /* estimate */
    .timings[OPERATION_FENCE] = {4, 4, ALU, ALU},             /* from a locked add */
    .timings[OPERATION_LIGHT_FENCE] = {2, 4, ALU, 0},         /* estimate */
    .timings[OPERATION_PAUSE] = {4, 65, ALU, ALU},
    .timings[OPERATION_SYSTEM] = {32, 40, ALU, ALU},     /* estimate: no kernel time */
    .timings[OPERATION_CONTROL_WORD] = {3, 5, ALU, ALU}, /* estimate */
    .timings[OPERATION_ZERO_UPPER] = {1, 0},
    .timings[OPERATION_VECTOR_MOVE] = {1, 1, VECTOR},
    .timings[OPERATION_VECTOR_TRANSFER] = {1, 4, TRANSFER},
    .timings[OPERATION_VECTOR_ALU] = {1, 1, VECTOR},
    .timings[OPERATION_VECTOR_SHIFT] = {1, 1, F12},
    .timings[OPERATION_VECTOR_BLEND] = {1, 1, F01},
    .timings[OPERATION_BROADCAST] = {1, 1, F12},
    .timings[OPERATION_SCALAR_MOVE] = {1, 1, VECTOR},
    .timings[OPERATION_SHUFFLE] = {1, 1, F12},
    .timings[OPERATION_LANE_SHUFFLE] = {1, 3, F12},
    .timings[OPERATION_ELEMENT_MOVE] = {2, 5, F12, TRANSFER},
    .timings[OPERATION_HORIZONTAL] = {4, 5, F23, F12},
    .timings[OPERATION_TWO_STEP_FLOAT] = {1, 3, F03},
    .timings[OPERATION_VECTOR_MULTIPLY] = {1, 3, F03},
    .timings[OPERATION_FLOAT_ADD] = {1, 3, F23},
    .timings[OPERATION_FLOAT_COMPARE] = {1, 2, F01},
    .timings[OPERATION_FLOAT_MULTIPLY] = {1, 3, F01},
    .timings[OPERATION_MULTIPLY_ADD] = {1, 4, F01},
    .timings[OPERATION_INTEGER_CONVERT] = {2, 6, F23, TRANSFER}, /* timed on Zen 3 */
    .timings[OPERATION_CONVERT] = {1, 4, F23},
    .timings[OPERATION_ESTIMATE] = {1, 4, F01},
    .timings[OPERATION_CARRYLESS_MULTIPLY] = {4, 4, F01, F01},
    .timings[OPERATION_DIVIDE_SINGLE] = {1, 11, F1, 0, 3},
    .timings[OPERATION_DIVIDE_DOUBLE] = {1, 13, F1, 0, 5},
    .timings[OPERATION_ROOT_DOUBLE] = {1, 21, F1, 0, 8},
    .timings[OPERATION_TEXT_COMPARE] = {4, 8, F01, F01},
    .timings[OPERATION_GATHER] = {16, 10, VECTOR, VECTOR}, /* estimate, less the loads */
    .timings[OPERATION_X87_MOVE] = {1, 1, F01},
    .timings[OPERATION_X87_ADD] = {1, 7, F23},
    .timings[OPERATION_X87_MULTIPLY] = {1, 7, F01},
    .timings[OPERATION_X87_DIVIDE] = {1, 15, F1, 0, 5},
    .timings[OPERATION_X87_FUNCTION] = {50, 155, F1, VECTOR, 40}, /* estimate */
};
