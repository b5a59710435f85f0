/* One core of an eight-core Skylake-SP, with its sibling thread idle and 4 KB pages.
 *
 * Each number names its source:
 *   public    a widely published figure for this core, not checked against a particular document
 *   llvm      `llvm-mca -mcpu=skylake-avx512 -instruction-tables`, LLVM 14
 *   uica      the uiCA simulator, github.com/andreas-abel/uiCA
 *   intel     Intel's optimization reference manual
 *   agner     Agner Fog, "The microarchitecture of Intel, AMD and VIA CPUs"
 *   aida      latency tests in AIDA64 dumps, github.com/InstLatx64/InstLatx64
 *   likwid    one core's streaming loops on a Xeon Gold, in github.com/RRZE-HPC/kerncraft
 *   others    microbenchmarks by others, chiefly github.com/jiegec/cpu and uarch-bench
 *   timed     a rough latency test on one Skylake-SP virtual machine, unless another is named
 *   tuned     chosen on the tuning workloads of bench/clock, as timed on that machine
 *   estimate  our own choice, where nothing is published or the model is simpler than the core */
#include "pipeline/cpu.h"

enum {
    P0 = 1 << 0,
    P1 = 1 << 1,
    P4 = 1 << 4,
    P5 = 1 << 5,
    P6 = 1 << 6,
    P7 = 1 << 7,
    P23 = 1 << 2 | 1 << 3,
    P01 = P0 | P1,
    P05 = P0 | P5,
    P06 = P0 | P6,
    P15 = P1 | P5,
    P015 = P01 | P5,
    P0156 = P015 | P6,
};

const Cpu cpu_skylake_server = {
    .name = "skylake-server",

    .core.issue_width = 4,                /* public */
    .core.retire_width = 4,               /* public */
    .core.reorder_buffer = 224,           /* public */
    .core.load_buffer = 72,               /* public */
    .core.store_buffer = 56,              /* public */
    .core.scheduler = 97,                 /* public */
    .core.compute_scheduler = 58,         /* others */
    .core.release_delay = 8,              /* tuned: the most that still lets it run at full width */
    .core.issue_to_dispatch = 5,          /* uica */
    .core.binds_ports = true,             /* uica */
    .core.port_imbalance = 3,             /* uica */
    .core.load_ports = P23,               /* llvm */
    .core.vector_load_ports = P23,        /* llvm */
    .core.vector_store_ports = P4,        /* public */
    .core.store_data_ports = P4,          /* public */
    .core.store_address_ports = P23 | P7, /* public */
    .core.indexed_store_address_ports = P23, /* public */
    .core.indexed_load_delay = 1,            /* public */
    .core.scaled_load_delay = 1,             /* public */
    .core.vector_load_delay = 2,             /* estimate: llvm has 5 to 7 cycles in all */
    .core.computed_base_delay = 1,           /* others */
    .core.forward_latency = 5,               /* public: 4 to 5; tuned */
    .core.failed_forward_latency = 15,       /* public */
    .core.alias_delay = 5,                   /* public */
    .core.load_wait_count = 15,              /* public */
    .core.address_lead = 6,                  /* tuned */
    .core.ordering_clear = 20,               /* estimate: as a mispredict */
    .core.wide_dividend = 55,                /* aida */
    .core.denormal_assist = 129,             /* agner */
    .core.split_lock = 1500,                 /* estimate */
    .core.counts_wait = true,                /* agner */
    .core.merges_upper = true,               /* intel */
    .core.failed_forward_waits = true,       /* intel */
    .core.stores_miss_again = true,          /* estimate */
    .core.string_bytes = 32,                 /* estimate */
    .core.eliminates_moves = true,           /* public */
    .core.eliminates_extensions = true,      /* public */
    .core.shared_registers = 4,              /* public */
    .core.shared_vectors = 4,                /* uica */
    .core.fuses_branches = true,             /* public */
    .core.splits_indexed_avx = true,         /* public */
    .core.splits_wide_divides = true,        /* public */

    .fetch.queue = 64,                  /* public */
    .fetch.micro_op_cache = {32, 8},    /* public */
    .fetch.micro_ops_per_way = 6,       /* public */
    .fetch.ways_per_window = 3,         /* public */
    .fetch.cached_width = 6,            /* public */
    .fetch.decode_width = 4,            /* public */
    .fetch.decode_bytes = 16,           /* public */
    .fetch.decode_switch = 2,           /* intel: 0 to 2; tuned */
    .fetch.microcode_switch = 2,        /* public */
    .fetch.length_prefix_stall = 3,     /* public */
    .fetch.taken_branch_spacing = 1,    /* tuned: 1 from a small target buffer, and otherwise 2 */
    .fetch.has_jump_erratum = true,     /* intel: with microcode since 2019 */
    .fetch.rejects_dense_lines = true,  /* uica */
    .fetch.branch_ends_decoding = true, /* uica */
    .fetch.lines_ahead = 4,             /* estimate */
    .fetch.instruction_cache = {64, 8}, /* public: 32 KB */
    .fetch.instruction_tlb = {16, 8},   /* public */

    .branch.counter_bits = 13,                  /* estimate */
    .branch.history_bits = 11,                  /* others */
    .branch.indirect_bits = 10,                 /* estimate */
    .branch.history_tables = 3,                 /* others */
    .branch.history_lengths = {11, 29, 93, 93}, /* others */
    .branch.target_buffer = {1024, 4},          /* estimate */
    .branch.near_targets = {1, 1},              /* unused */
    .branch.late_delay = 0,     /* estimate: the spacing of taken branches covers it */
    .branch.return_stack = 16,  /* public */
    .branch.recovery = 8,       /* estimate: with refetch, dispatch and execution, 18 cycles */
    .branch.refetch = 4,        /* estimate: the public figure for the sum is 16 to 20 */
    .branch.decode_resteer = 8, /* estimate */

    .memory.l1 = {{64, 8}, 4},           /* public: 32 KB; timed */
    .memory.l2 = {{1024, 16}, 14, 1, 2}, /* public: 1 MB; timed; likwid */
    .memory.l3 = {{16384, 11}, 74, 8},   /* public: 1.375 MB a core; timed; likwid */
    .memory.dram = {{0, 0}, 290, 14, 2}, /* timed; likwid, at 3 GHz */
    .memory.fill_buffers = 10,           /* public */
    .memory.l2_misses = 16,              /* estimate */
    .memory.split_load_delay = 6,        /* estimate */
    .memory.tlb = {16, 4},               /* public */
    .memory.second_tlb = {128, 12},      /* public */
    .memory.second_tlb_latency = 9,      /* public */
    .memory.page_walkers = 2,            /* public */
    .memory.page_walk = 12,              /* estimate */
    .memory.huge_tlb = {8, 4},           /* intel */
    .memory.line_transfer = 140,         /* public: about 47 ns */
    .memory.line_hold = 30,              /* estimate */
    .memory.streams = 32,                /* public */
    .memory.stream_distance = 20,        /* public */
    .memory.stream_degree = 2,           /* public */
    .memory.stride_limit = 2048,         /* public */
    .memory.stride_distance = 2,         /* estimate */
    .memory.pairs_lines = true,          /* intel */

    .kernel.call = 2000,           /* tuned, with page-table isolation */
    .kernel.path_call = 3000,      /* timed on Zen 1 */
    .kernel.map_call = 2900,       /* timed on Zen 1 */
    .kernel.read_call = 700,       /* tuned */
    .kernel.write_call = 500,      /* tuned */
    .kernel.send_call = 2000,      /* estimate */
    .kernel.read_kilobyte = 550,   /* tuned */
    .kernel.write_kilobyte = 1850, /* tuned */
    .kernel.send_kilobyte = 600,   /* estimate */
    .kernel.thread = 58000,        /* timed on Zen 1 */
    .kernel.fork = 700000,         /* estimate */
    .kernel.exec = 3200000,        /* tuned */
    .kernel.fault = 4500,          /* tuned */
    .kernel.file_fault = 16000,    /* timed on Zen 1 */
    .kernel.huge_fault = 400000,   /* estimate: clearing 2 MB at DRAM's pace */

    /* {micro-ops, latency, ports, the other micro-ops' ports, divider}; llvm unless marked */
    .timings[OPERATION_UNKNOWN] = {1, 1, P0156}, /* estimate */
    .timings[OPERATION_NOP] = {1, 0},            /* public */
    .timings[OPERATION_PREFETCH] = {1, 0},       /* public */
    .timings[OPERATION_MOVE] = {1, 1, P0156},    /* public */
    .timings[OPERATION_ALU] = {1, 1, P0156},
    .timings[OPERATION_LEA] = {1, 1, P15},
    .timings[OPERATION_SLOW_LEA] = {1, 3, P1}, /* public */
    .timings[OPERATION_SHIFT] = {1, 1, P06},
    .timings[OPERATION_SHIFT_BY_CL] = {3, 2, P06, P06}, /* the latency is an estimate */
    .timings[OPERATION_DOUBLE_SHIFT] = {1, 3, P1},
    .timings[OPERATION_TWO_FLAG_SELECT] = {2, 2, P06, P06},
    .timings[OPERATION_SELECT] = {1, 1, P06},
    .timings[OPERATION_TWO_STEP_ALU] = {2, 2, P06, P15},
    .timings[OPERATION_EXCHANGE] = {3, 2, P0156, P0156},
    .timings[OPERATION_COMPARE_EXCHANGE] = {5, 5, P06, P0156},
    .timings[OPERATION_BIT_COUNT] = {1, 3, P1},
    .timings[OPERATION_BIT_SCAN] = {1, 3, P1},
    .timings[OPERATION_BIT_MIX] = {1, 3, P1},
    .timings[OPERATION_MULTIPLY] = {1, 3, P1},
    .timings[OPERATION_WIDE_MULTIPLY] = {2, 4, P1, P5},
    .timings[OPERATION_DIVIDE_32] = {10, 26, P0, P0156, 6},         /* public */
    .timings[OPERATION_DIVIDE_64] = {36, 35, P0, P0156, 21},        /* public: the quickest case */
    .timings[OPERATION_SIGNED_DIVIDE_64] = {57, 42, P0, P0156, 24}, /* public: the quickest case */
    .timings[OPERATION_JUMP] = {1, 1, P6},                          /* public */
    .timings[OPERATION_BRANCH] = {1, 1, P06},                       /* public */
    .timings[OPERATION_STRING_START] = {40, 20, P0156, P06},        /* estimate */
    .timings[OPERATION_STRING_STEP] = {3, 2, P0156, P0156},         /* estimate */
    .timings[OPERATION_FENCE] = {4, 14, P0156, P0156},  /* estimate: a locked add takes 18 */
    .timings[OPERATION_LIGHT_FENCE] = {2, 4, P0156, 0}, /* estimate */
    .timings[OPERATION_PAUSE] = {4, 140, P6, P0156},
    .timings[OPERATION_SYSTEM] = {32, 40, P0156, P0156},     /* estimate: no kernel time */
    .timings[OPERATION_CONTROL_WORD] = {3, 5, P0156, P0156}, /* estimate */
    .timings[OPERATION_ZERO_UPPER] = {4, 0},
    .timings[OPERATION_VECTOR_MOVE] = {1, 1, P015}, /* public */
    .timings[OPERATION_VECTOR_TRANSFER] = {1, 2, P0},
    .timings[OPERATION_VECTOR_ALU] = {1, 1, P015},
    .timings[OPERATION_VECTOR_SHIFT] = {1, 1, P01},
    .timings[OPERATION_VECTOR_BLEND] = {2, 2, P015, P015},
    .timings[OPERATION_BROADCAST] = {1, 1, P5},   /* public */
    .timings[OPERATION_SCALAR_MOVE] = {1, 1, P5}, /* public */
    .timings[OPERATION_SHUFFLE] = {1, 1, P5},
    .timings[OPERATION_LANE_SHUFFLE] = {1, 3, P5},
    .timings[OPERATION_ELEMENT_MOVE] = {2, 3, P5, P05},
    .timings[OPERATION_HORIZONTAL] = {3, 6, P015, P5},
    .timings[OPERATION_TWO_STEP_FLOAT] = {2, 9, P01, P01}, /* between llvm's 8 and 10 */
    .timings[OPERATION_VECTOR_MULTIPLY] = {1, 5, P01},
    .timings[OPERATION_FLOAT_ADD] = {1, 4, P01},
    .timings[OPERATION_FLOAT_COMPARE] = {1, 4, P01},
    .timings[OPERATION_FLOAT_MULTIPLY] = {1, 4, P01},
    .timings[OPERATION_MULTIPLY_ADD] = {1, 4, P01},
    .timings[OPERATION_INTEGER_CONVERT] = {2, 5, P01, P5},
    .timings[OPERATION_CONVERT] = {2, 5, P01, P5},
    .timings[OPERATION_ESTIMATE] = {1, 4, P0},
    .timings[OPERATION_CARRYLESS_MULTIPLY] = {1, 6, P5},
    .timings[OPERATION_DIVIDE_SINGLE] = {1, 11, P0, 0, 3},
    .timings[OPERATION_DIVIDE_DOUBLE] = {1, 14, P0, 0, 4}, /* the divider's time is public */
    .timings[OPERATION_ROOT_DOUBLE] = {1, 18, P0, 0, 6},
    .timings[OPERATION_TEXT_COMPARE] = {3, 10, P0, P0},
    .timings[OPERATION_GATHER] = {3, 15, P0, P015}, /* llvm's 22 cycles, less the loads */
    .timings[OPERATION_X87_MOVE] = {1, 1, P05},     /* public */
    .timings[OPERATION_X87_ADD] = {1, 3, P5},
    .timings[OPERATION_X87_MULTIPLY] = {1, 4, P0},
    .timings[OPERATION_X87_DIVIDE] = {1, 20, P0, 0, 7},
    .timings[OPERATION_X87_FUNCTION] = {50, 80, P0, P05, 40}, /* estimate */
};
