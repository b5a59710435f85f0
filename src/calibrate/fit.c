/* Turns readings into fields. Each formula undoes what the timing model would do with that
 * microbenchmark. A missing reading is NAN, which spreads to the figure and leaves its field alone.
 */
#include "calibrate/readings.h"
#include "pipeline/cpu_fields.h"
#include "pipeline/predictor.h"

#include <math.h>

typedef struct {
    const Readings *readings;
    Cpu *cpu;
    CpuFields fields;
} TableFit;

static double cycles(const TableFit *fit, int reading)
{
    double seconds = fit->readings->seconds[reading];
    return seconds > 0 ? seconds / fit->readings->seconds[TIME_CYCLE] : NAN;
}

/* The value is brought within the field's range. */
static void set_field(const TableFit *fit, const void *member, double value)
{
    for (const CpuField *field = fit->fields.items; field < fit->fields.items + fit->fields.count;
         field++) {
        if ((const char *)fit->cpu + field->offset != member || !isfinite(value))
            continue;
        double allowed = fmin(fmax(round(value), field->least), field->most);
        cpu_field_set(
            fit->cpu, field,
            (uint32_t)(field->kind == FIELD_POWER_OF_TWO ? exp2(floor(log2(allowed))) : allowed));
    }
}
#define SET(member, value) set_field(fit, &fit->cpu->member, value)

/* 1 or 0, or NAN if either is unknown. */
static double exceeds(double value, double limit)
{
    return isnan(value + limit) ? NAN : value > limit;
}

static PortMask keep_ports(PortMask ports, double count)
{
    while (__builtin_popcount(ports) > fmax(round(count), 1) && !isnan(count))
        ports &= ports - 1;
    return ports;
}

/* The time of a pair of misses doubles where the second no longer fits. */
static double find_window(const TableFit *fit)
{
    for (int step = 1; step < WINDOW_STEPS; step++)
        if (cycles(fit, MISS_PAIR + step) > 1.25 * cycles(fit, MISS_PAIR + step - 1) && step > 2)
            return (step + 0.5) * WINDOW_STEP;
    return NAN;
}

static void fit_structure(const TableFit *fit)
{
    CoreTable *core = &fit->cpu->core;
    double scale = find_window(fit) / core->reorder_buffer;
    double width = 1 / cycles(fit, RUN_NO_OPS);
    SET(core.issue_width, width > 10 ? 10 : width);
    SET(core.retire_width, fmax(core->retire_width, core->issue_width));
    SET(core.reorder_buffer, core->reorder_buffer * scale);
    SET(core.load_buffer, core->load_buffer * scale);
    SET(core.pending_loads, core->pending_loads * scale);
    SET(core.store_buffer, core->store_buffer * scale);
    SET(core.scheduler, core->scheduler * scale);
    SET(core.compute_scheduler, core->compute_scheduler * scale);
    bool shares_ports = core->store_address_ports == core->load_ports;
    core->load_ports = keep_ports(core->load_ports, 1 / cycles(fit, RUN_LOADS));
    core->vector_load_ports =
        keep_ports(core->load_ports, __builtin_popcount(core->vector_load_ports));
    if (shares_ports)
        core->store_address_ports = core->indexed_store_address_ports = core->load_ports;
    SET(core.pairs_stores, exceeds(0.75, cycles(fit, RUN_STORES)));
    SET(fetch.taken_branch_spacing, cycles(fit, RUN_JUMPS));
    SET(branch.return_delay,
        cycles(fit, RUN_CALL_AND_RETURN) - 2 * fit->cpu->fetch.taken_branch_spacing);
}

static void fit_operations(const TableFit *fit)
{
    static const struct {
        Operation operation;
        Reading chain;
    } chains[] = {
        {OPERATION_MULTIPLY, CHAIN_MULTIPLY},
        {OPERATION_SLOW_LEA, CHAIN_SLOW_LEA},
        {OPERATION_SHIFT_BY_CL, CHAIN_SHIFT_BY_CL},
        {OPERATION_DOUBLE_SHIFT, CHAIN_DOUBLE_SHIFT},
        {OPERATION_BIT_COUNT, CHAIN_BIT_COUNT},
        {OPERATION_BIT_SCAN, CHAIN_BIT_SCAN},
        {OPERATION_FLOAT_ADD, CHAIN_FLOAT_ADD},
        {OPERATION_FLOAT_COMPARE, CHAIN_FLOAT_COMPARE},
        {OPERATION_FLOAT_MULTIPLY, CHAIN_FLOAT_MULTIPLY},
        {OPERATION_DIVIDE_SINGLE, CHAIN_DIVIDE_SINGLE},
        {OPERATION_DIVIDE_DOUBLE, CHAIN_DIVIDE_DOUBLE},
        {OPERATION_VECTOR_MULTIPLY, CHAIN_VECTOR_MULTIPLY},
    };
    for (size_t i = 0; i < COUNT_OF(chains); i++)
        SET(timings[chains[i].operation].latency, cycles(fit, chains[i].chain));
    SET(timings[OPERATION_ROOT_DOUBLE].latency,
        cycles(fit, CHAIN_ROOT_DOUBLE) - cycles(fit, CHAIN_FLOAT_ADD));
    SET(timings[OPERATION_VECTOR_TRANSFER].latency, cycles(fit, CHAIN_TRANSFER_PAIR) / 2);
    SET(timings[OPERATION_INTEGER_CONVERT].latency, cycles(fit, CHAIN_CONVERT_PAIR) / 2);
    SET(core.counts_wait, exceeds(cycles(fit, RUN_BIT_COUNTS), 2));
    SET(core.merges_upper, exceeds(cycles(fit, RUN_SSE_DIRTY), 2 * cycles(fit, RUN_SSE_CLEAN)));
    SET(core.denormal_assist, cycles(fit, CHAIN_DENORMAL) - cycles(fit, CHAIN_FLOAT_MULTIPLY) < 20
                                  ? 0
                                  : cycles(fit, CHAIN_DENORMAL) - 12);
}

static void fit_division(const TableFit *fit)
{
    enum { LONG_QUOTIENT_BITS = 63 };
    double shortest = cycles(fit, CHAIN_SHORT_DIVIDE),
           growth = cycles(fit, CHAIN_LONG_DIVIDE) - shortest;
    double wide = cycles(fit, CHAIN_WIDE_DIVIDE) - cycles(fit, CHAIN_LONG_DIVIDE);
    SET(core.quotient_bits, growth < 2 ? 0 : LONG_QUOTIENT_BITS / growth);
    SET(core.wide_dividend, wide < 5 ? 0 : wide);
    SET(timings[OPERATION_DIVIDE_32].latency, cycles(fit, CHAIN_SHORT_DIVIDE_32) - 1);
    SET(timings[OPERATION_DIVIDE_32].divider, cycles(fit, RUN_SHORT_DIVIDES_32));
    const OpTiming *timings = fit->cpu->timings;
    int sign = timings[OPERATION_SIGNED_DIVIDE_64].latency - timings[OPERATION_DIVIDE_64].latency;
    SET(timings[OPERATION_DIVIDE_64].latency, shortest - 1);
    SET(timings[OPERATION_SIGNED_DIVIDE_64].latency, shortest - 1 + sign);
    SET(timings[OPERATION_DIVIDE_64].divider, cycles(fit, RUN_SHORT_DIVIDES));
    SET(timings[OPERATION_SIGNED_DIVIDE_64].divider, cycles(fit, RUN_SHORT_DIVIDES));
}

static void fit_loads(const TableFit *fit)
{
    double plain = round(cycles(fit, CHAIN_LOAD));
    SET(memory.l1.latency, plain);
    SET(core.computed_base_delay, cycles(fit, CHAIN_LOAD_AND_ADD) - 1 - plain);
    SET(core.indexed_load_delay, cycles(fit, CHAIN_INDEXED_LOAD) - plain);
    SET(core.scaled_load_delay, cycles(fit, CHAIN_SCALED_LOAD) - plain);
    SET(core.renames_memory, exceeds(2.5, cycles(fit, CHAIN_SAME_SLOT)));
    double forward =
        fit->cpu->core.renames_memory ? cycles(fit, CHAIN_FORWARD) : cycles(fit, CHAIN_SAME_SLOT);
    SET(core.forward_latency, forward < plain - 0.5 ? NAN : ceil(forward - 0.2));
    SET(core.failed_forward_latency, cycles(fit, CHAIN_FAILED_FORWARD));
    SET(timings[OPERATION_FENCE].latency,
        cycles(fit, CHAIN_LOCKED_ADD) - plain - 1 - SOONEST_COMMIT);
}

/* How often our predictor misses on the probe's loop. */
static double pattern_miss_rate(const BranchTable *table, size_t length)
{
    enum { STEPS = 1 << 17, TOP = 0x1000, AFTER_TEST = TOP + 5, AFTER_LOOP = TOP + 10 };
    Arena arena = {0};
    Predictor *predictor = ARENA_NEW(&arena, Predictor, 1);
    predictor_init(predictor, &arena, table);
    size_t misses = 0;
    for (size_t step = 0; step < 2 * STEPS; step++) {
        size_t missed =
            predictor_resolve(predictor, BRANCH_CONDITIONAL, AFTER_TEST,
                              AFTER_TEST + pattern_is_taken(step % length)) == MISPREDICTED;
        missed += predictor_resolve(predictor, BRANCH_CONDITIONAL, AFTER_LOOP,
                                    step % 64 == 63 ? AFTER_LOOP : TOP) == MISPREDICTED;
        misses += step < STEPS ? 0 : missed;
    }
    arena_free(&arena);
    return (double)misses / STEPS;
}

/* The predictor gets the size at which it forgets patterns as the real one does. */
static void fit_predictor_size(const TableFit *fit, double penalty)
{
    BranchTable table = fit->cpu->branch;
    double least = INFINITY;
    for (table.history_bits = 8; table.history_bits <= 14; table.history_bits++) {
        double distance = 0;
        for (int i = 0; i < PATTERNS; i++)
            distance +=
                fabs(pattern_miss_rate(&table, (size_t)SHORTEST_PATTERN << i) -
                     (cycles(fit, BRANCH_PATTERN + i) - cycles(fit, BRANCH_STEADY)) / penalty);
        if (distance < least)
            SET(branch.history_bits, table.history_bits);
        least = fmin(least, distance);
    }
}

static void fit_branches(const TableFit *fit, bool models_host)
{
    const Cpu *cpu = fit->cpu;
    double penalty = 2 * (cycles(fit, BRANCH_RANDOM) - cycles(fit, BRANCH_STEADY));
    SET(branch.refetch, penalty - cpu->branch.recovery - cpu->core.issue_to_dispatch - 2);
    if (!models_host)
        fit_predictor_size(fit, penalty);
}

static void set_geometry(const TableFit *fit, CacheGeometry *geometry, double lines, uint32_t ways)
{
    if (!(lines > 0))
        return;
    set_field(fit, &geometry->sets, lines / ways);
    set_field(fit, &geometry->ways, lines / geometry->sets);
}

static void copy_geometry(const TableFit *fit, CacheGeometry *geometry, CacheGeometry real)
{
    set_geometry(fit, geometry, (double)real.sets * real.ways, real.ways);
}

/* The smallest chase of L3 still has some hits in L2, so the next one is better if it fits.
 * Other tenants, and other cores' slices, leave less of L3 than Linux reports. What is left is the
 * most that any chase found there. */
static void fit_caches(const TableFit *fit)
{
    const Readings *readings = fit->readings;
    MemoryTable *memory = &fit->cpu->memory;
    copy_geometry(fit, &memory->l1.geometry, readings->l1);
    copy_geometry(fit, &fit->cpu->fetch.instruction_cache, readings->instruction_cache);
    copy_geometry(fit, &memory->l2.geometry, readings->l2);
    double l3 = cycles(fit, CHASE_L3 + 1) < 1.3 * cycles(fit, CHASE_L3) ? cycles(fit, CHASE_L3 + 1)
                                                                        : cycles(fit, CHASE_L3);
    double dram = cycles(fit, CHASE_DRAM_DENSE), lines = 0;
    for (int i = 0; i < L3_SIZES; i++) {
        double hits = (dram - cycles(fit, CHASE_L3 + i)) / (dram - l3);
        lines = fmax(lines,
                     (hits > 1 ? 1 : hits) * ldexp(2.0 * readings->l2.sets * readings->l2.ways, i));
    }
    set_geometry(fit, &memory->l3.geometry, lines, 12);
    SET(memory.l2.latency, cycles(fit, CHASE_L2));
    SET(memory.l3.latency, l3 - memory->second_tlb_latency);
    SET(memory.dram.latency, cycles(fit, CHASE_DRAM) - memory->second_tlb_latency);
    CacheLevel *levels[] = {&memory->l1, &memory->l2, &memory->l3, &memory->dram};
    for (int i = 1; i < 4; i++) {
        levels[i]->latency = later(levels[i]->latency, levels[i - 1]->latency);
        set_field(fit, &levels[i]->cycles_per_line, cycles(fit, STREAM_L2 + i - 1));
        set_field(fit, &levels[i]->write_back,
                  cycles(fit, DIRTY_L2 + i - 1) - cycles(fit, STREAM_L2 + i - 1));
    }
    SET(memory.page_walk,
        cycles(fit, CHASE_PAGES) - cycles(fit, CHASE_PACKED) - memory->l2.latency);
    SET(memory.line_transfer, cycles(fit, LINE_TRANSFER));
    memory->unasked_huge_pages = readings->unasked_huge_pages;
}

/* A line through the small call and the large one. */
static void fit_transfer(const TableFit *fit, uint32_t *call, uint32_t *kilobyte, double small,
                         double large)
{
    double slope = (large - small) / (LARGE_CALL_KILOBYTES - SMALL_CALL_KILOBYTES);
    set_field(fit, kilobyte, slope);
    set_field(fit, call, small - SMALL_CALL_KILOBYTES * slope - fit->cpu->kernel.call);
}

/* The model also charges a program for the calls and faults with which its loader starts. */
static void fit_kernel(const TableFit *fit)
{
    enum {
        LOADER_CALLS = 30,
        LOADER_FAULTS = 25,
        LOADER_FILE_FAULTS = 20,
        LOADER_CYCLES = 250 * 1000
    };
    KernelTable *kernel = &fit->cpu->kernel;
    double call = cycles(fit, KERNEL_CALL);
    SET(kernel.call, call);
    SET(kernel.path_call, cycles(fit, KERNEL_PATH) - 2 * call);
    SET(kernel.map_call, cycles(fit, KERNEL_MAP) / 2 - call);
    fit_transfer(fit, &kernel->read_call, &kernel->read_kilobyte, cycles(fit, KERNEL_SMALL_READ),
                 cycles(fit, KERNEL_LARGE_READ));
    fit_transfer(fit, &kernel->write_call, &kernel->write_kilobyte, cycles(fit, KERNEL_SMALL_WRITE),
                 cycles(fit, KERNEL_LARGE_WRITE));
    fit_transfer(fit, &kernel->send_call, &kernel->send_kilobyte,
                 cycles(fit, KERNEL_SMALL_SEND) / 2, cycles(fit, KERNEL_LARGE_SEND) / 2);
    SET(kernel.fault, cycles(fit, KERNEL_FAULT));
    SET(kernel.file_fault, cycles(fit, KERNEL_FILE_FAULT));
    /* Where huge pages are off, that probe got small ones. */
    SET(kernel.huge_fault, cycles(fit, KERNEL_HUGE_FAULT) < 8 * kernel->fault
                               ? 512.0 * kernel->fault
                               : cycles(fit, KERNEL_HUGE_FAULT));
    SET(kernel.thread, cycles(fit, KERNEL_THREAD));
    SET(kernel.fork, cycles(fit, KERNEL_FORK));
    SET(kernel.exec, cycles(fit, KERNEL_EXEC) - LOADER_CYCLES -
                         LOADER_CALLS * (call + kernel->map_call) - LOADER_FAULTS * kernel->fault -
                         LOADER_FILE_FAULTS * kernel->file_fault);
}

void fit_table(const Readings *readings, bool models_host, Cpu *cpu)
{
    Arena arena = {0};
    TableFit fit = {readings, cpu, cpu_fields(&arena, cpu)};
    if (!models_host)
        fit_structure(&fit);
    fit_operations(&fit);
    fit_division(&fit);
    fit_loads(&fit);
    fit_branches(&fit, models_host);
    fit_caches(&fit);
    fit_kernel(&fit);
    arena_free(&arena);
}
