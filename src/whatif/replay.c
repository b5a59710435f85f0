/* Misses and mispredicts are dealt out evenly, at the rates that the trace gives. What the model
 * spends while it issues a pass is multiplied by that pass's weight. */
#include "whatif/replay.h"

#include <math.h>
#include <string.h>

enum { STRING_BYTES_A_CYCLE = 32 };

typedef struct {
    const CodeBlock *code;
    Block *block;
    double weight, count; /* of its passes */
    double extra[SLOT_KIND_COUNT];
} Known;

/* What each rate has run up, and not yet been paid. */
typedef struct {
    double misses[CACHE_LEVELS], page_misses[TLB_LEVELS];
} Debt;

typedef struct {
    Arena *scratch;
    const WalkTrace *trace;
    const Image *image;
    const Cpu *cpu;
    ReplayPlan plan;
    Simulator *simulator;
    Map numbers;
    LIST(Known) known;
    Stream *streams;
    Debt *debts;
    double *doubts, *branch_debts;
    uint64_t *addresses;
    uint8_t *forced_hits;
    uint64_t slots[SLOT_KIND_COUNT];
} Replayer;

/* What is dictated needs no large tables, which would take longer to clear than to use. */
static Cpu relieved_cpu(const Cpu *real, const Idealization *relief)
{
    Cpu cpu = *real;
    OpTiming *timings = cpu.timings;
    cpu.memory.l3.geometry = (CacheGeometry){1, 1};
    cpu.branch.target_buffer = (CacheGeometry){1, 1};
    cpu.branch.counter_bits = cpu.branch.history_bits = cpu.branch.indirect_bits = 4;
    if (relief->divisions) {
        timings[OPERATION_DIVIDE_32] = timings[OPERATION_DIVIDE_64] =
            timings[OPERATION_SIGNED_DIVIDE_64] = timings[OPERATION_WIDE_MULTIPLY];
        timings[OPERATION_DIVIDE_SINGLE] = timings[OPERATION_DIVIDE_DOUBLE] =
            timings[OPERATION_ROOT_DOUBLE] = timings[OPERATION_FLOAT_MULTIPLY];
    }
    if (relief->float_latency)
        timings[OPERATION_FLOAT_ADD].latency = timings[OPERATION_FLOAT_MULTIPLY].latency =
            timings[OPERATION_FLOAT_COMPARE].latency = timings[OPERATION_MULTIPLY_ADD].latency = 1;
    if (relief->decoding) {
        cpu.fetch.micro_op_cache.sets *= 64;
        cpu.fetch.instruction_cache.sets *= 16;
    }
    return cpu;
}

static Block *add_block(Replayer *replayer, const CodeBlock *code)
{
    uint8_t *lengths = ARENA_NEW(replayer->scratch, uint8_t, code->count);
    BlockAccess *accesses = ARENA_NEW(replayer->scratch, BlockAccess, code->access_count);
    size_t count = 0;
    for (uint32_t i = 0; i < code->count; i++) {
        const Op *op = &code->ops[i];
        lengths[i] = op->length;
        if (op->loads)
            accesses[count++] = (BlockAccess){(uint16_t)i, op->size, false};
        if (op->stores)
            accesses[count++] = (BlockAccess){(uint16_t)i, op->size, true};
    }
    uint64_t address = code->cfg->address;
    const Section *section = image_section(replayer->image, address);
    return simulator_add_block(replayer->simulator,
                               &(BlockShape){address, section->bytes + (address - section->address),
                                             lengths, code->count, accesses, count});
}

static Known *find_known(Replayer *replayer, const CodeBlock *code)
{
    size_t index =
        *map_slot(replayer->scratch, &replayer->numbers, &code, sizeof code, replayer->known.count);
    if (index == replayer->known.count)
        LIST_PUSH(replayer->scratch, &replayer->known, (Known){code, add_block(replayer, code)});
    return &replayer->known.items[index];
}

static bool is_replayed(const Replayer *replayer, const Pass *pass)
{
    return pass->block->count > 0 && pass->block->access_count < UINT16_MAX &&
           pass->block->count < UINT16_MAX &&
           trace_within(replayer->trace, pass->nest, replayer->plan.nest);
}

static void warm_code(Replayer *replayer)
{
    const WalkTrace *trace = replayer->trace;
    size_t most = 0;
    for (const Pass *pass = trace->passes.items; pass < trace->passes.items + trace->passes.count;
         pass++)
        most = pass->block->access_count > most ? pass->block->access_count : most;
    replayer->addresses = ARENA_NEW(replayer->scratch, uint64_t, most);
    replayer->forced_hits = ARENA_NEW(replayer->scratch, uint8_t, most);
    for (size_t i = trace->passes.count; i-- > 0;) {
        const Pass *pass = &trace->passes.items[i];
        size_t before = replayer->known.count;
        const Known *known = is_replayed(replayer, pass) ? find_known(replayer, pass->block) : NULL;
        if (known && replayer->known.count > before)
            simulator_warm(replayer->simulator, &(BlockRun){known->block, pass->block->count,
                                                            .forced_hits = replayer->forced_hits});
    }
}

static void set_rates(Replayer *replayer)
{
    const WalkTrace *trace = replayer->trace;
    const Idealization *relief = &replayer->plan.relief;
    replayer->streams = ARENA_NEW(replayer->scratch, Stream, trace->streams.count);
    replayer->debts = ARENA_NEW(replayer->scratch, Debt, trace->streams.count);
    replayer->doubts = ARENA_NEW(replayer->scratch, double, trace->branches.count);
    replayer->branch_debts = ARENA_NEW(replayer->scratch, double, trace->branches.count);
    for (size_t i = 0; i < trace->streams.count && !replayer->plan.is_best_case; i++) {
        replayer->streams[i] = trace->streams.items[i];
        if (relief->eases_stream)
            relief->eases_stream(relief->context, &trace->streams.items[i], &replayer->streams[i]);
    }
    for (size_t i = 0; i < trace->branches.count && !replayer->plan.is_best_case; i++) {
        const Branch *branch = &trace->branches.items[i];
        if (!relief->eases_branch || !relief->eases_branch(relief->context, branch))
            replayer->doubts[i] = branch->doubt;
    }
}

static bool falls_due(double *debt, double rate, bool may)
{
    *debt += rate;
    bool is_due = may && *debt >= 0.5;
    *debt -= is_due;
    return is_due;
}

static uint8_t deal_supply(const Stream *stream, Debt *debt)
{
    unsigned level = HIT_L1;
    for (unsigned i = 0; i < CACHE_LEVELS; i++)
        level += falls_due(&debt->misses[i], stream->misses[i], level == i);
    if (stream->is_prefetched)
        return (uint8_t)(level | HIT_PREFETCHED);
    bool misses_tlb = falls_due(&debt->page_misses[0], stream->page_misses[0], true);
    bool walks = falls_due(&debt->page_misses[1], stream->page_misses[1], misses_tlb);
    return (uint8_t)(level | (misses_tlb ? HIT_AFTER_TLB_MISS : 0) |
                     (walks ? HIT_AFTER_PAGE_WALK : 0));
}

/* The model would look a prefetch up in caches that a replay leaves cold. With no address it only
 * takes its slot, and what it fetches is marked in the streams. */
static void mask_accesses(Replayer *replayer, const CodeBlock *block)
{
    const Op *op = block->ops;
    for (size_t i = 0; i < block->access_count; op++) {
        i += op->loads + op->stores;
        if ((op->loads && op->operation == OPERATION_PREFETCH) ||
            (op->stores && replayer->plan.relief.forwarding &&
             (replayer->forced_hits[i - 1] & HIT_LEVEL_MASK) == HIT_L1))
            replayer->addresses[i - 1] = 0;
    }
}

static void deal_accesses(Replayer *replayer, const Pass *pass)
{
    const Reference *references = replayer->trace->references.items;
    for (size_t i = 0; i < pass->block->access_count; i++) {
        uint32_t stream = references[pass->first_access + i].stream;
        replayer->addresses[i] = references[pass->first_access + i].address;
        replayer->forced_hits[i] = stream == TRACE_NONE ? HIT_L1
                                                        : deal_supply(&replayer->streams[stream],
                                                                      &replayer->debts[stream]);
    }
    if (replayer->plan.relief.forwarding || pass->block->prefetches)
        mask_accesses(replayer, pass->block);
}

double pass_extra_cycles(const Pass *pass, const Cpu *cpu, bool is_best_case)
{
    const LibraryFunction *library =
        pass->block->library ? pass->block->library : library_find(NULL);
    const MemoryTable *memory = &cpu->memory;
    double each = pass->is_stepped_over ? library->cycles_per_byte : 1.0 / STRING_BYTES_A_CYCLE;
    double cached = (double)memory->l2.geometry.sets * memory->l2.geometry.ways * LINE_SIZE;
    if (!is_best_case && pass->bytes > cached)
        each = fmax(each, (double)memory->dram.cycles_per_line / LINE_SIZE);
    return (pass->is_stepped_over ? library->cycles : 0) + each * pass->bytes;
}

static void add_extra(const Replayer *replayer, const Pass *pass, Known *known, double *slots)
{
    if (!pass->is_stepped_over && pass->bytes == 0)
        return;
    double extra = pass->weight * replayer->cpu->core.issue_width *
                   pass_extra_cycles(pass, replayer->cpu, replayer->plan.is_best_case);
    double retiring = (pass->block->library ? pass->block->library : library_find(NULL))->retiring;
    slots[SLOT_RETIRING] += extra * retiring;
    slots[SLOT_CORE] += extra * (1 - retiring);
    known->extra[SLOT_RETIRING] += extra * retiring;
    known->extra[SLOT_CORE] += extra * (1 - retiring);
}

static void run_pass(Replayer *replayer, const Pass *pass, ReplayCost *cost)
{
    Known *known = find_known(replayer, pass->block);
    uint64_t before[SLOT_KIND_COUNT];
    memcpy(before, replayer->slots, sizeof before);
    deal_accesses(replayer, pass);
    bool is_wrong = pass->branch != TRACE_NONE && falls_due(&replayer->branch_debts[pass->branch],
                                                            replayer->doubts[pass->branch], true);
    bool surprises = pass->surprises && !replayer->plan.is_best_case &&
                     pass->nest != replayer->plan.relief.foreseen;
    simulator_run(replayer->simulator,
                  &(BlockRun){known->block, pass->block->count, pass->block->access_count,
                              replayer->addresses, pass->next, replayer->slots,
                              replayer->forced_hits, is_wrong || surprises});
    known->weight += pass->weight;
    known->count++;
    for (size_t i = 0; i < SLOT_KIND_COUNT; i++)
        cost->nests[pass->nest][i] += pass->weight * (double)(replayer->slots[i] - before[i]);
    add_extra(replayer, pass, known, cost->nests[pass->nest]);
}

/* Each instruction gets its mean cost. Those of each kind are then scaled to their true sum. */
static void share_out(Arena *arena, const Replayer *replayer, ReplayCost *cost)
{
    double sums[SLOT_KIND_COUNT] = {0};
    for (const Known *known = replayer->known.items;
         known < replayer->known.items + replayer->known.count; known++)
        for (uint32_t i = 0; i < known->code->count; i++) {
            InstructionCost own = block_cost(known->block, i);
            OpCost op = {&known->code->ops[i]};
            for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++) {
                op.slots[kind] = (double)own.slots[kind] * known->weight / known->count +
                                 (op.op == known->code->last ? known->extra[kind] : 0);
                sums[kind] += op.slots[kind];
            }
            LIST_PUSH(arena, &cost->ops, op);
        }
    for (size_t i = 0; i < cost->ops.count; i++)
        for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++)
            cost->ops.items[i].slots[kind] *= sums[kind] > 0 ? cost->slots[kind] / sums[kind] : 0;
}

ReplayCost replay_trace(Arena *arena, const WalkTrace *trace, const Image *image, const Cpu *cpu,
                        ReplayPlan plan)
{
    Arena scratch = {0};
    Cpu relieved = relieved_cpu(cpu, &plan.relief);
    Replayer replayer = {&scratch, trace, image, cpu, plan, simulator_create(&relieved)};
    ReplayCost cost = {.nests = arena_alloc(arena, trace->nests.count, sizeof *cost.nests)};
    warm_code(&replayer);
    set_rates(&replayer);
    for (const Pass *pass = trace->passes.items; pass < trace->passes.items + trace->passes.count;
         pass++)
        if (is_replayed(&replayer, pass))
            run_pass(&replayer, pass, &cost);
    for (size_t i = trace->nests.count; i-- > 1;)
        for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++)
            cost.nests[trace->nests.items[i].parent][kind] += cost.nests[i][kind];
    memcpy(cost.slots, cost.nests[0], sizeof cost.slots);
    cost.cycles = slots_total(cost.slots) / cpu->core.issue_width;
    share_out(arena, &replayer, &cost);
    simulator_destroy(replayer.simulator);
    arena_free(&scratch);
    return cost;
}
