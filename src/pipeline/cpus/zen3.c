/* One Zen 3 core of a Milan EPYC at 3 GHz in a virtual machine, with its sibling thread idle and
 * 4 KB pages. Only what differs from Zen 4 is given here.
 *
 * Each number names its source:
 *   llvm      LLVM's X86ScheduleZnver3.td, which quotes AMD's optimization guide 56665
 *   public    a widely published figure for this core, not checked against a particular document
 *   timed     short loops, timed on such machines, most of them by `perfcast doctor --calibrate`
 *   tuned     chosen on the tuning workloads of bench/clock, as timed on one of them */
#include "pipeline/cpu.h"

void cpu_make_zen3(Cpu *cpu)
{
    cpu->caveat = NULL;
    cpu->core.reorder_buffer = 256;  /* llvm */
    cpu->core.load_buffer = 116;     /* llvm: 44 and 72 */
    cpu->core.pending_loads = 44;    /* llvm */
    cpu->core.scheduler = 80;        /* tuned: of four queues of 24, one fills first */
    cpu->core.port_imbalance = 16;   /* tuned */
    cpu->core.issue_to_dispatch = 5; /* tuned */
    cpu->core.forward_latency = 6;   /* timed */

    cpu->fetch.micro_op_cache = (CacheGeometry){64, 8}; /* llvm: 4,096 in all */
    cpu->fetch.micro_ops_per_way = 8;                   /* public */
    cpu->fetch.cached_width = 8;                        /* public */

    cpu->branch.indirect_bits = 9;                        /* public: 1,536 entries */
    cpu->branch.target_buffer = (CacheGeometry){1024, 7}; /* public: both levels */

    cpu->branch.near_targets = (CacheGeometry){256, 4}; /* public: 1,024 entries */
    cpu->branch.late_delay = 2;                         /* tuned; up to 3 as timed */

    cpu->timings[OPERATION_BIT_SCAN].micro_ops = 7; /* llvm */
    cpu->timings[OPERATION_BIT_SCAN].latency = 4;   /* timed */
    cpu->timings[OPERATION_BIT_SCAN].other_ports = cpu->timings[OPERATION_ALU].ports;
    cpu->timings[OPERATION_DIVIDE_32].latency = 9;        /* timed */
    cpu->timings[OPERATION_DIVIDE_64].latency = 9;        /* timed */
    cpu->timings[OPERATION_SIGNED_DIVIDE_64].latency = 9; /* timed */
    cpu->timings[OPERATION_CONVERT].latency = 3;          /* timed */
    cpu->timings[OPERATION_VECTOR_TRANSFER].latency = 3;  /* timed */

    MemoryTable *memory = &cpu->memory;
    memory->l2 = (CacheLevel){{1024, 8}, 12, 2};     /* public: 512 KB; timed */
    memory->l3 = (CacheLevel){{32768, 16}, 48, 3};   /* public: 32 MB; timed */
    memory->dram = (CacheLevel){{0, 0}, 400, 12, 4}; /* timed */
    memory->tlb = (CacheGeometry){8, 8};             /* public: 64 entries */
    memory->second_tlb = (CacheGeometry){256, 8};    /* public: 2,048 entries */
    memory->page_walk = 60;                          /* timed, with nested paging */
    memory->stream_distance = 32;                    /* tuned */
    memory->stride_distance = 4;                     /* tuned */

    /* All are timed, under Linux's default mitigations. */
    cpu->kernel = (KernelTable){
        .call = 1500,
        .path_call = 7400,
        .map_call = 5700,
        .read_call = 1500,
        .write_call = 8300,
        .read_kilobyte = 250,
        .write_kilobyte = 870,
        .send_kilobyte = 410,
        .thread = 92000,
        .fork = 1900000,
        .exec = 610000,
        .fault = 8700,
        .file_fault = 30000,
        .huge_fault = 570000,
    };
}
