/* One Golden Cove core of a Sapphire Rapids Xeon at 3 GHz, with its sibling thread idle and 4 KB
 * pages. It has not been validated.
 *
 * Each number names its source:
 *   intel     Intel's optimization manual and talks, as github.com/jiegec/cpu quotes them
 *   likwid    one core's bandwidth on a Xeon 8470, from github.com/RRZE-HPC/kerncraft
 *   aida      latency tests in AIDA64 dumps, github.com/InstLatx64/InstLatx64
 *   llvm      `llvm-mca -mcpu=sapphirerapids -instruction-tables`, LLVM 22
 *   others    microbenchmarks by others, chiefly github.com/jiegec/cpu and Chips and Cheese
 *   estimate  our own choice, where nothing is published or the model is simpler than the core */
#include "pipeline/cpu.h"
#include "pipeline/cpus/usual_kernel.h"

enum {
    P0 = 1 << 0,
    P1 = 1 << 1,
    P5 = 1 << 5,
    P6 = 1 << 6,
    P11 = 1 << 11,
    P23 = 1 << 2 | 1 << 3,
    P49 = 1 << 4 | 1 << 9,
    P78 = 1 << 7 | 1 << 8,
    P01 = P0 | P1,
    P06 = P0 | P6,
    P15 = P1 | P5,
    P015 = P01 | P5,
    ALU = P015 | P6 | 1 << 10,
};

const Cpu cpu_golden_cove = {
    .name = "golden-cove",
    .caveat = "it has not been validated against a real CPU",

    .core.issue_width = 6,                   /* intel */
    .core.retire_width = 8,                  /* intel */
    .core.reorder_buffer = 512,              /* intel */
    .core.load_buffer = 192,                 /* others */
    .core.store_buffer = 112,                /* intel */
    .core.scheduler = 170,                   /* estimate: of 97, 70 and 38, one fills first */
    .core.compute_scheduler = 97,            /* others */
    .core.release_delay = 4,                 /* as on Skylake */
    .core.issue_to_dispatch = 4,             /* estimate */
    .core.binds_ports = true,                /* as on Skylake */
    .core.port_imbalance = 3,                /* as on Skylake */
    .core.load_ports = P23 | P11,            /* intel */
    .core.vector_load_ports = P23 | P11,     /* intel */
    .core.vector_store_ports = P49,          /* intel */
    .core.store_data_ports = P49,            /* intel */
    .core.store_address_ports = P78,         /* intel */
    .core.indexed_store_address_ports = P78, /* intel */
    .core.indexed_load_delay = 0,            /* others */
    .core.scaled_load_delay = 0,             /* others */
    .core.vector_load_delay = 2,             /* llvm */
    .core.forward_latency = 5,               /* others */
    .core.failed_forward_latency = 19,       /* others */
    .core.alias_delay = 5,                   /* as on Skylake */
    .core.load_wait_count = 15,              /* estimate: as on Skylake */
    .core.address_lead = 6,                  /* as on Skylake */
    .core.ordering_clear = 20,               /* as on Skylake */
    .core.denormal_assist = 129,             /* as on Skylake */
    .core.split_lock = 1500,                 /* as on Skylake */
    .core.failed_forward_waits = true,       /* intel */
    .core.stores_miss_again = true,          /* estimate */
    .core.string_bytes = 64,                 /* estimate */
    .core.eliminates_moves = true,           /* others */
    .core.eliminates_extensions = true,      /* as on Skylake */
    .core.fuses_branches = true,             /* intel */
    .core.splits_indexed_avx = true,         /* as on Skylake */
    .core.splits_wide_divides = true,        /* aida */
    .core.pairs_stores = true,               /* intel */
    .core.renames_memory = true,             /* others */

    .fetch.queue = 144,                 /* intel */
    .fetch.micro_op_cache = {64, 8},    /* intel */
    .fetch.micro_ops_per_way = 8,       /* intel */
    .fetch.ways_per_window = 3,         /* estimate */
    .fetch.cached_width = 8,            /* intel */
    .fetch.decode_width = 6,            /* intel */
    .fetch.decode_bytes = 32,           /* intel */
    .fetch.decode_switch = 2,           /* estimate */
    .fetch.microcode_switch = 2,        /* estimate */
    .fetch.length_prefix_stall = 3,     /* as on Skylake */
    .fetch.taken_branch_spacing = 1,    /* estimate */
    .fetch.lines_ahead = 8,             /* estimate */
    .fetch.instruction_cache = {64, 8}, /* intel */
    .fetch.instruction_tlb = {32, 8},   /* others */

    .branch.counter_bits = 14,                   /* estimate */
    .branch.history_bits = 11,                   /* others */
    .branch.indirect_bits = 11,                  /* estimate */
    .branch.history_tables = 4,                  /* others */
    .branch.history_lengths = {18, 34, 66, 194}, /* others */
    .branch.target_buffer = {2048, 6},           /* others */
    .branch.near_targets = {32, 4},              /* others */
    .branch.late_delay = 1,                      /* others: for the target buffer */
    .branch.return_stack = 20,                   /* others */
    .branch.recovery = 9,                        /* estimate: about 17 cycles in all */
    .branch.refetch = 4,                         /* estimate */
    .branch.decode_resteer = 8,                  /* estimate */

    .memory.l1 = {{64, 12}, 5},             /* intel */
    .memory.l2 = {{2048, 16}, 15, 1, 2},    /* intel; likwid */
    .memory.l3 = {{32768, 15}, 100, 11, 1}, /* 16 cores' slices; others; likwid */
    .memory.dram = {{0, 0}, 360, 13, 2},    /* others: 120 ns; likwid */
    .memory.fill_buffers = 16,              /* others */
    .memory.l2_misses = 48,                 /* intel */
    .memory.split_load_delay = 6,           /* estimate */
    .memory.tlb = {16, 6},                  /* intel */
    .memory.second_tlb = {256, 8},          /* intel */
    .memory.second_tlb_latency = 7,         /* others */
    .memory.page_walkers = 4,               /* intel */
    .memory.page_walk = 12,                 /* estimate */
    .memory.huge_tlb = {8, 4},              /* intel */
    .memory.line_transfer = 180,            /* others: about 60 ns */
    .memory.line_hold = 30,                 /* estimate */
    .memory.streams = 32,                   /* estimate */
    .memory.stream_distance = 32,           /* estimate */
    .memory.stream_degree = 3,              /* estimate */
    .memory.stride_limit = 2048,            /* aida */
    .memory.stride_distance = 4,            /* aida */
    .memory.prefetch_crosses_pages = true,  /* others */
    .memory.pairs_lines = true,             /* intel */

    .kernel = USUAL_KERNEL,

    /* {micro-ops, latency, ports, the others' ports, divider}; aida and llvm unless marked */
    .timings[OPERATION_UNKNOWN] = {1, 1, ALU}, /* estimate */
    .timings[OPERATION_NOP] = {1, 0},
    .timings[OPERATION_PREFETCH] = {1, 0},
    .timings[OPERATION_MOVE] = {1, 1, ALU},
    .timings[OPERATION_ALU] = {1, 1, ALU},
    .timings[OPERATION_LEA] = {1, 1, ALU},
    .timings[OPERATION_SLOW_LEA] = {1, 2, P0 | P1 | P6},
    .timings[OPERATION_SHIFT] = {1, 1, P06},
    .timings[OPERATION_SHIFT_BY_CL] = {2, 2, P06, P06},
    .timings[OPERATION_DOUBLE_SHIFT] = {1, 3, P1},
    .timings[OPERATION_TWO_FLAG_SELECT] = {2, 2, P06, P06},
    .timings[OPERATION_SELECT] = {1, 1, P06},
    .timings[OPERATION_TWO_STEP_ALU] = {2, 2, P06, P1},
    .timings[OPERATION_EXCHANGE] = {3, 2, ALU, ALU},
    .timings[OPERATION_COMPARE_EXCHANGE] = {5, 5, P06, ALU},
    .timings[OPERATION_BIT_COUNT] = {1, 3, P1},
    .timings[OPERATION_BIT_SCAN] = {1, 3, P1},
    .timings[OPERATION_BIT_MIX] = {1, 3, P1},
    .timings[OPERATION_MULTIPLY] = {1, 3, P1},
    .timings[OPERATION_WIDE_MULTIPLY] = {2, 4, P1, P5},
    .timings[OPERATION_DIVIDE_32] = {4, 12, P1, ALU, 6},
    .timings[OPERATION_DIVIDE_64] = {4, 15, P1, ALU, 10},
    .timings[OPERATION_SIGNED_DIVIDE_64] = {4, 18, P1, ALU, 10},
    .timings[OPERATION_JUMP] = {1, 1, P06},
    .timings[OPERATION_BRANCH] = {1, 1, P06},
    .timings[OPERATION_STRING_START] = {30, 15, ALU, P06}, /* estimate */
    .timings[OPERATION_STRING_STEP] = {3, 2, ALU, ALU},    /* estimate */
    .timings[OPERATION_FENCE] = {4, 13, ALU, ALU},         /* from a locked add */
    .timings[OPERATION_LIGHT_FENCE] = {2, 4, ALU, 0},      /* estimate */
    .timings[OPERATION_PAUSE] = {4, 160, P6, ALU},
    .timings[OPERATION_SYSTEM] = {32, 40, ALU, ALU},     /* estimate: no kernel time */
    .timings[OPERATION_CONTROL_WORD] = {3, 5, ALU, ALU}, /* estimate */
    .timings[OPERATION_ZERO_UPPER] = {1, 0},
    .timings[OPERATION_VECTOR_MOVE] = {1, 1, P015},
    .timings[OPERATION_VECTOR_TRANSFER] = {1, 3, P0},
    .timings[OPERATION_VECTOR_ALU] = {1, 1, P015},
    .timings[OPERATION_VECTOR_SHIFT] = {1, 1, P01},
    .timings[OPERATION_VECTOR_BLEND] = {3, 3, P015, P015},
    .timings[OPERATION_BROADCAST] = {1, 3, P5},
    .timings[OPERATION_SCALAR_MOVE] = {1, 1, P015},
    .timings[OPERATION_SHUFFLE] = {1, 1, P15},
    .timings[OPERATION_LANE_SHUFFLE] = {1, 3, P5},
    .timings[OPERATION_ELEMENT_MOVE] = {2, 4, P15, P0},
    .timings[OPERATION_HORIZONTAL] = {3, 5, P15, P5},
    .timings[OPERATION_TWO_STEP_FLOAT] = {2, 9, P01, P01},
    .timings[OPERATION_VECTOR_MULTIPLY] = {1, 5, P01},
    .timings[OPERATION_FLOAT_ADD] = {1, 2, P15},
    .timings[OPERATION_FLOAT_COMPARE] = {1, 4, P01},
    .timings[OPERATION_FLOAT_MULTIPLY] = {1, 4, P01},
    .timings[OPERATION_MULTIPLY_ADD] = {1, 4, P01},
    .timings[OPERATION_INTEGER_CONVERT] = {2, 7, P01, P5},
    .timings[OPERATION_CONVERT] = {2, 6, P01, P5},
    .timings[OPERATION_ESTIMATE] = {1, 4, P0},
    .timings[OPERATION_CARRYLESS_MULTIPLY] = {1, 3, P5},
    .timings[OPERATION_DIVIDE_SINGLE] = {1, 11, P0, 0, 3},
    .timings[OPERATION_DIVIDE_DOUBLE] = {1, 14, P0, 0, 4},
    .timings[OPERATION_ROOT_DOUBLE] = {1, 18, P0, 0, 6},
    .timings[OPERATION_TEXT_COMPARE] = {3, 11, P0, P0},
    .timings[OPERATION_GATHER] = {4, 18, P0, P015}, /* estimate, less the loads */
    .timings[OPERATION_X87_MOVE] = {1, 1, P0 | P5},
    .timings[OPERATION_X87_ADD] = {1, 3, P5},
    .timings[OPERATION_X87_MULTIPLY] = {1, 4, P0},
    .timings[OPERATION_X87_DIVIDE] = {1, 16, P0, 0, 5},
    .timings[OPERATION_X87_FUNCTION] = {50, 125, P0, P015, 40}, /* estimate */
};
