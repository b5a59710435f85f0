/* Misses and mispredicts are spread evenly, at the rates that the facts give. The slots that the
 * model spends while it issues a block are multiplied by that execution's weight. */
#include "whatif/replay.h"

#include "code/forced_replay.h"

#include <math.h>
#include <string.h>

enum { STRING_BYTES_A_CYCLE = 32 };

typedef struct {
    const CodeBlock *code;
    Block *block;
    double weight, count; /* of its executions */
    double extra[SLOT_KIND_COUNT];
} ReplayedBlock;

/* The fractions of a miss that have built up since the last one. */
typedef struct {
    double misses[CACHE_LEVELS], page_misses[TLB_LEVELS];
} MissAccumulator;

typedef struct {
    Arena *scratch;
    const WalkTrace *trace;
    const Image *image;
    const Cpu *cpu;
    Experiment experiment;
    Simulator *simulator;
    Map numbers;
    LIST(ReplayedBlock) blocks;
    AccessFacts *accesses;
    MissAccumulator *owed_misses;
    double *mispredict_rates, *owed_mispredicts;
    uint64_t *addresses;
    uint8_t *forced_hits;
    uint64_t slots[SLOT_KIND_COUNT];
} Replayer;

/* What depends on alignment is left out, since only the linker will settle that. */
static Cpu idealize_cpu(const Cpu *real, const Idealization *ideal)
{
    Cpu cpu = forced_replay_cpu(real);
    OpTiming *timings = cpu.timings;
    cpu.fetch.has_jump_erratum = cpu.fetch.rejects_dense_lines = false;
    if (ideal->divisions) {
        timings[OPERATION_DIVIDE_32] = timings[OPERATION_DIVIDE_64] =
            timings[OPERATION_SIGNED_DIVIDE_64] = timings[OPERATION_WIDE_MULTIPLY];
        timings[OPERATION_DIVIDE_SINGLE] = timings[OPERATION_DIVIDE_DOUBLE] =
            timings[OPERATION_ROOT_DOUBLE] = timings[OPERATION_FLOAT_MULTIPLY];
    }
    if (ideal->float_latency)
        timings[OPERATION_FLOAT_ADD].latency = timings[OPERATION_FLOAT_MULTIPLY].latency =
            timings[OPERATION_FLOAT_COMPARE].latency = timings[OPERATION_MULTIPLY_ADD].latency = 1;
    if (ideal->decoding) {
        cpu.fetch.micro_op_cache.sets *= 64;
        cpu.fetch.instruction_cache.sets *= 16;
    }
    return cpu;
}

static ReplayedBlock *find_block(Replayer *replayer, const CodeBlock *code)
{
    size_t index = *map_slot(replayer->scratch, &replayer->numbers, &code, sizeof code,
                             replayer->blocks.count);
    if (index == replayer->blocks.count)
        LIST_PUSH(replayer->scratch, &replayer->blocks,
                  (ReplayedBlock){
                      code, forced_replay_add_block(replayer->scratch, replayer->simulator,
                                                    replayer->image, code, code->cfg->address)});
    return &replayer->blocks.items[index];
}

static bool is_replayed(const Replayer *replayer, const BlockExecution *execution)
{
    return execution->block->count > 0 && execution->block->access_count < UINT16_MAX &&
           execution->block->count < UINT16_MAX &&
           loop_is_within(&replayer->trace->facts, execution->loop, replayer->experiment.loop);
}

static void warm_code(Replayer *replayer)
{
    const WalkTrace *trace = replayer->trace;
    size_t most = 0;
    EACH_EXECUTION(execution, trace)
        most = execution->block->access_count > most ? execution->block->access_count : most;
    replayer->addresses = ARENA_NEW(replayer->scratch, uint64_t, most);
    replayer->forced_hits = ARENA_NEW(replayer->scratch, uint8_t, most);
    for (size_t i = trace->executions.count; i-- > 0;) {
        const BlockExecution *execution = &trace->executions.items[i];
        size_t before = replayer->blocks.count;
        const ReplayedBlock *replayed =
            is_replayed(replayer, execution) ? find_block(replayer, execution->block) : NULL;
        if (replayed && replayer->blocks.count > before)
            simulator_warm(replayer->simulator,
                           &(BlockRun){replayed->block, execution->block->count,
                                       .forced_hits = replayer->forced_hits});
    }
}

static void set_rates(Replayer *replayer)
{
    const WalkTrace *trace = replayer->trace;
    const Idealization *ideal = &replayer->experiment.ideal;
    replayer->accesses = ARENA_NEW(replayer->scratch, AccessFacts, trace->facts.accesses.count);
    replayer->owed_misses =
        ARENA_NEW(replayer->scratch, MissAccumulator, trace->facts.accesses.count);
    replayer->mispredict_rates = ARENA_NEW(replayer->scratch, double, trace->facts.branches.count);
    replayer->owed_mispredicts = ARENA_NEW(replayer->scratch, double, trace->facts.branches.count);
    for (size_t i = 0; i < trace->facts.accesses.count && !replayer->experiment.is_best_case; i++) {
        replayer->accesses[i] = trace->facts.accesses.items[i];
        if (ideal->fix_access)
            ideal->fix_access(ideal->context, &trace->facts.accesses.items[i],
                              &replayer->accesses[i]);
    }
    for (size_t i = 0; i < trace->facts.branches.count && !replayer->experiment.is_best_case; i++) {
        const BranchFacts *branch = &trace->facts.branches.items[i];
        if (!ideal->predicts_branch || !ideal->predicts_branch(ideal->context, branch))
            replayer->mispredict_rates[i] = branch->mispredict_rate;
    }
}

static bool accumulate(double *owed, double rate, bool may)
{
    *owed += rate;
    bool is_due = may && *owed >= 0.5;
    *owed -= is_due;
    return is_due;
}

static uint8_t deal_hit(const AccessFacts *access, MissAccumulator *owed)
{
    unsigned level = HIT_L1;
    for (unsigned i = 0; i < CACHE_LEVELS; i++)
        level += accumulate(&owed->misses[i], access->misses[i], level == i);
    if (access->is_prefetched)
        return (uint8_t)(level | HIT_PREFETCHED);
    bool misses_tlb = accumulate(&owed->page_misses[0], access->page_misses[0], true);
    bool walks = accumulate(&owed->page_misses[1], access->page_misses[1], misses_tlb);
    return (uint8_t)(level | (misses_tlb ? HIT_AFTER_TLB_MISS : 0) |
                     (walks ? HIT_AFTER_PAGE_WALK : 0));
}

/* The model would look a prefetch up in caches that a replay leaves cold. With no address it only
 * takes its slot, and what it fetches is marked in the accesses. */
static void mask_accesses(Replayer *replayer, const CodeBlock *block)
{
    const Op *op = block->ops;
    for (size_t i = 0; i < block->access_count; op++) {
        i += op->loads + op->stores;
        if ((op->loads && op->operation == OPERATION_PREFETCH) ||
            (op->stores && replayer->experiment.ideal.forwarding &&
             (replayer->forced_hits[i - 1] & HIT_LEVEL_MASK) == HIT_L1))
            replayer->addresses[i - 1] = 0;
    }
}

static void deal_accesses(Replayer *replayer, const BlockExecution *execution)
{
    const SampledAddress *addresses = replayer->trace->addresses.items;
    for (size_t i = 0; i < execution->block->access_count; i++) {
        uint32_t access = addresses[execution->first_access + i].access;
        replayer->addresses[i] = addresses[execution->first_access + i].address;
        replayer->forced_hits[i] = access == FACTS_NONE ? HIT_L1
                                                        : deal_hit(&replayer->accesses[access],
                                                                   &replayer->owed_misses[access]);
    }
    if (replayer->experiment.ideal.forwarding || execution->block->prefetches)
        mask_accesses(replayer, execution->block);
}

double execution_library_cycles(const BlockExecution *execution, const Cpu *cpu, bool is_best_case)
{
    const LibraryFunction *library =
        execution->block->library ? execution->block->library : libc_cost_find(NULL);
    const MemoryTable *memory = &cpu->memory;
    double each =
        execution->is_stepped_over ? library->cycles_per_byte : 1.0 / STRING_BYTES_A_CYCLE;
    double cached = (double)memory->l2.geometry.sets * memory->l2.geometry.ways * LINE_SIZE;
    if (!is_best_case && execution->bytes > cached)
        each = fmax(each, (double)memory->dram.cycles_per_line / LINE_SIZE);
    return (execution->is_stepped_over ? library->cycles : 0) + each * execution->bytes;
}

static void add_extra(const Replayer *replayer, const BlockExecution *execution,
                      ReplayedBlock *replayed, double *slots)
{
    if (!execution->is_stepped_over && execution->bytes == 0)
        return;
    double extra =
        execution->weight * replayer->cpu->core.issue_width *
        execution_library_cycles(execution, replayer->cpu, replayer->experiment.is_best_case);
    double retiring =
        (execution->block->library ? execution->block->library : libc_cost_find(NULL))->retiring;
    slots[SLOT_RETIRING] += extra * retiring;
    slots[SLOT_CORE] += extra * (1 - retiring);
    replayed->extra[SLOT_RETIRING] += extra * retiring;
    replayed->extra[SLOT_CORE] += extra * (1 - retiring);
}

static void run_block(Replayer *replayer, const BlockExecution *execution, ReplayCost *cost)
{
    ReplayedBlock *replayed = find_block(replayer, execution->block);
    uint64_t before[SLOT_KIND_COUNT];
    memcpy(before, replayer->slots, sizeof before);
    deal_accesses(replayer, execution);
    bool is_wrong = execution->branch != FACTS_NONE &&
                    accumulate(&replayer->owed_mispredicts[execution->branch],
                               replayer->mispredict_rates[execution->branch], true);
    bool exit_mispredicted = execution->exit_mispredicted && !replayer->experiment.is_best_case &&
                             execution->loop != replayer->experiment.ideal.predicted_exit;
    simulator_run(replayer->simulator,
                  &(BlockRun){replayed->block, execution->block->count,
                              execution->block->access_count, replayer->addresses, execution->next,
                              replayer->slots, replayer->forced_hits,
                              is_wrong || exit_mispredicted});
    replayed->weight += execution->weight;
    replayed->count++;
    for (size_t i = 0; i < SLOT_KIND_COUNT; i++)
        cost->loops[execution->loop][i] +=
            execution->weight * (double)(replayer->slots[i] - before[i]);
    add_extra(replayer, execution, replayed, cost->loops[execution->loop]);
}

/* Each instruction gets its mean cost. Those of each kind are then scaled to their true sum. */
static void share_out(Arena *arena, const Replayer *replayer, ReplayCost *cost)
{
    double sums[SLOT_KIND_COUNT] = {0};
    for (const ReplayedBlock *replayed = replayer->blocks.items;
         replayed < replayer->blocks.items + replayer->blocks.count; replayed++)
        for (uint32_t i = 0; i < replayed->code->count; i++) {
            InstructionCost own = block_cost(replayed->block, i);
            OpCost op = {&replayed->code->ops[i]};
            for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++) {
                op.slots[kind] = (double)own.slots[kind] * replayed->weight / replayed->count +
                                 (op.op == replayed->code->last ? replayed->extra[kind] : 0);
                sums[kind] += op.slots[kind];
            }
            LIST_PUSH(arena, &cost->ops, op);
        }
    for (size_t i = 0; i < cost->ops.count; i++)
        for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++)
            cost->ops.items[i].slots[kind] *= sums[kind] > 0 ? cost->slots[kind] / sums[kind] : 0;
}

ReplayCost replay_trace(Arena *arena, const WalkTrace *trace, const Image *image, const Cpu *cpu,
                        Experiment experiment)
{
    Arena scratch = {0};
    Cpu idealized = idealize_cpu(cpu, &experiment.ideal);
    Replayer replayer = {&scratch, trace, image, cpu, experiment, simulator_create(&idealized)};
    ReplayCost cost = {.loops = arena_alloc(arena, trace->facts.loops.count, sizeof *cost.loops)};
    warm_code(&replayer);
    set_rates(&replayer);
    EACH_EXECUTION(execution, trace)
        if (is_replayed(&replayer, execution))
            run_block(&replayer, execution, &cost);
    for (size_t i = trace->facts.loops.count; i-- > 1;)
        for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++)
            cost.loops[trace->facts.loops.items[i].parent][kind] += cost.loops[i][kind];
    memcpy(cost.slots, cost.loops[0], sizeof cost.slots);
    cost.cycles = slots_total(cost.slots) / cpu->core.issue_width;
    share_out(arena, &replayer, &cost);
    simulator_destroy(replayer.simulator);
    arena_free(&scratch);
    return cost;
}
