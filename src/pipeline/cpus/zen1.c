/* One Zen 1 core of a Naples EPYC at 2.5 GHz in a virtual machine, with its sibling thread idle and
 * 4 KB pages. Only what differs from Zen 3 is given here. It splits each 256-bit instruction in
 * two, which the model does not.
 *
 * Each number names its source:
 *   amd    AMD's optimization guide 55723
 *   timed  `perfcast doctor --calibrate`, on one such machine
 *   tuned  chosen on the tuning workloads of bench/clock, as timed on that machine */
#include "pipeline/cpu.h"
#include "pipeline/cpus/usual_kernel.h"

enum { AGU = 3 << 6, STORE_DATA = 1 << 8, BRANCH = 1 << 0 | 1 << 3 };

static void change_core(CoreTable *core)
{
    core->issue_width = 5;      /* timed: five instructions, of up to six micro-ops */
    core->reorder_buffer = 192; /* amd */
    core->load_buffer = 72;     /* amd */
    core->store_buffer = 44;    /* amd */
    core->scheduler = 70;       /* tuned: of six queues of 14, one fills first */
    core->load_ports = core->vector_load_ports = AGU;                    /* amd */
    core->store_address_ports = core->indexed_store_address_ports = AGU; /* amd */
    core->store_data_ports = STORE_DATA;                                 /* amd */
    core->forward_latency = 7;                                           /* timed */
    core->failed_forward_latency = 17;                                   /* timed */
    core->quotient_bits = 2;                                             /* timed */
    core->pairs_stores = core->renames_memory = false;                   /* timed */
}

static void change_front_end(FetchTable *fetch, BranchTable *branch)
{
    fetch->micro_op_cache = (CacheGeometry){32, 8};     /* amd: 2,048 in all */
    fetch->decode_bytes = 16;                           /* tuned */
    fetch->decode_switch = 3;                           /* tuned */
    fetch->taken_branch_spacing = 2;                    /* timed */
    fetch->instruction_cache = (CacheGeometry){256, 4}; /* amd */
    branch->history_bits = 9;                           /* tuned; 10 as timed */
    branch->late_delay = 4;                             /* amd */
    branch->indirect_bits = 7;                          /* amd: 512 entries */
    branch->target_buffer = (CacheGeometry){512, 8};    /* amd: 4,096 entries */
    branch->near_targets = (CacheGeometry){64, 4};      /* amd: 256 entries */
    branch->refetch = 7;                                /* timed */
    branch->return_delay = 0;                           /* timed */
}

void cpu_make_zen1(Cpu *cpu)
{
    cpu_make_zen3(cpu);
    cpu->kernel = (KernelTable)USUAL_KERNEL;
    change_core(&cpu->core);
    change_front_end(&cpu->fetch, &cpu->branch);

    MemoryTable *memory = &cpu->memory;
    memory->l3 = (CacheLevel){{8192, 16}, 33, 2, 1}; /* amd: 8 MB for four cores; timed */
    memory->dram = (CacheLevel){{0, 0}, 260, 10, 7}; /* timed */
    memory->second_tlb = (CacheGeometry){128, 12};   /* amd: 1,536 entries */
    memory->page_walkers = 2;                        /* amd */
    memory->page_walk = 80;                          /* timed, with nested paging */

    OpTiming *timings = cpu->timings;
    timings[OPERATION_JUMP].ports = timings[OPERATION_BRANCH].ports = BRANCH; /* amd */
    /* All the rest are timed. */
    timings[OPERATION_DIVIDE_32].latency = timings[OPERATION_DIVIDE_64].latency = 13;
    timings[OPERATION_SIGNED_DIVIDE_64].latency = 13;
    timings[OPERATION_DIVIDE_32].divider = timings[OPERATION_DIVIDE_64].divider = 14;
    timings[OPERATION_SIGNED_DIVIDE_64].divider = 14;
    timings[OPERATION_DOUBLE_SHIFT].latency = 3;
    timings[OPERATION_FENCE].latency = 14;
    timings[OPERATION_FLOAT_COMPARE].latency = 1;
    timings[OPERATION_INTEGER_CONVERT].latency = 7;
}
