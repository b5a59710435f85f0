/* Walks a pass group by group: fetch it, issue its micro-ops, and resolve the branch that ends it.
 */
#include "pipeline/core.h"

#include <stdlib.h>
#include <string.h>

static_assert((int)IN_FLIGHT_PASSES >= (int)MAX_WINDOW, "each pass in flight has a micro-op there");

struct Simulator {
    Core core;
    Predictor predictor;
    PortChoices taken_ports, not_taken_ports;
    uint64_t recovered_at; /* the cycle in which the last mispredict's recovery ends */
    uint64_t repeating;    /* the address of the `rep` instruction that is under way, or 0 */
    uint64_t retired_at, pass_time; /* in slots, of the last pass */
    uint64_t discarded_slots[SLOT_KIND_COUNT];
    HugePages huge_pages;
    Decoder decoder;
    Arena arena;
};

Simulator *simulator_create(const Cpu *cpu)
{
    Simulator *simulator = heap_alloc(1, sizeof *simulator);
    core_init(&simulator->core, &simulator->arena, cpu);
    simulator->huge_pages.unasked = cpu->memory.unasked_huge_pages;
    simulator->core.memory.huge_pages = &simulator->huge_pages;
    predictor_init(&simulator->predictor, &simulator->arena, &cpu->branch);
    decoder_init(&simulator->decoder, cpu);
    simulator->taken_ports = port_choices(cpu->timings[OPERATION_JUMP].ports);
    simulator->not_taken_ports = port_choices(cpu->timings[OPERATION_BRANCH].ports);
    return simulator;
}

Simulator *simulator_create_neighbour(Simulator *first)
{
    Cpu cpu = *first->decoder.cpu;
    cpu.memory.l3.geometry = (CacheGeometry){1, 1};
    Simulator *simulator = simulator_create(&cpu);
    simulator->decoder.cpu = first->decoder.cpu;
    simulator->core.memory.l3 = first->core.memory.l3;
    simulator->core.memory.huge_pages = &first->huge_pages;
    return simulator;
}

void simulator_destroy(Simulator *simulator)
{
    if (!simulator)
        return;
    decoder_free(&simulator->decoder);
    huge_pages_free(&simulator->huge_pages);
    arena_free(&simulator->arena);
    free(simulator);
}

Block *simulator_add_block(Simulator *simulator, const BlockShape *shape)
{
    return block_build(&simulator->arena, &simulator->decoder, shape);
}

static uint64_t address_after(const BlockRun *run, const FetchGroup *group)
{
    return group->end_instruction == run->instructions ? run->next : group->end_address;
}

static BranchOutcome resolve(Simulator *simulator, const BlockRun *run, const FetchGroup *group)
{
    uint32_t shift = run->block->shift;
    return predictor_resolve(&simulator->predictor, group->branch, group->end_address - shift,
                             address_after(run, group) - shift);
}

static BranchOutcome predict(Simulator *simulator, const BlockRun *run, const FetchGroup *group)
{
    if (run->forced_fetches)
        return run->forced_fetches[group->end_instruction - 1].branch;
    if (run->forced_hits)
        return run->is_mispredicted ? MISPREDICTED : PREDICTED;
    BranchOutcome outcome = resolve(simulator, run, group);
    if (run->noted_fetches)
        run->noted_fetches[group->end_instruction - 1].branch = outcome;
    return outcome;
}

static void run_branch(Simulator *simulator, const BlockRun *run, const FetchGroup *group)
{
    Core *core = &simulator->core;
    const BranchTable *table = &simulator->predictor.table;
    uint64_t next = address_after(run, group);
    bool taken =
        group->branch != BRANCH_CONDITIONAL || (next != group->end_address) != group->is_inverted;
    run->block->micro_ops[group->end_micro_op - 1].ports =
        taken ? simulator->taken_ports : simulator->not_taken_ports;
    core_issue(core, run, group->first_micro_op, group->end_micro_op);

    BranchOutcome outcome = predict(simulator, run, group);
    if (taken && outcome != MISPREDICTED)
        fetch_take_branch(&core->fetch, group->end_address,
                          group->branch == BRANCH_RETURN ? table->return_delay : 0);
    if (outcome == PREDICTED_LATE)
        core->fetch.clock += (uint64_t)table->late_delay * TICKS_PER_CYCLE;
    if (outcome == FOUND_BY_DECODER) {
        fetch_wait(&core->fetch, fetch_next_cycle(&core->fetch) + table->decode_resteer);
    } else if (outcome == MISPREDICTED) {
        core_mispredict(core, &run->block->accounts[group->end_instruction - 1]);
        simulator->recovered_at = core->cycle + table->recovery;
        fetch_idle(&core->fetch, simulator->recovered_at + table->refetch);
    }
}

/* Copies and fills move a chunk at a time, so most of their repetitions cost nothing. */
static bool repetition_works(const Core *core, const BlockRun *run, const FetchGroup *group)
{
    if (group->repeat == REPEAT_EACH_ELEMENT)
        return true;
    uint16_t store = run->block->micro_ops[group->end_micro_op - 1].access;
    return store < run->access_count &&
           run->addresses[store] % core->table.string_bytes < group->element_size;
}

static void run_repetition(Simulator *simulator, const BlockRun *run, const FetchGroup *group)
{
    Core *core = &simulator->core;
    if (simulator->repeating != group->address) {
        core_fetch(core, run, group);
        core_issue(core, run, group->first_micro_op, group->first_repeated);
    }
    simulator->repeating = address_after(run, group) == group->address ? group->address : 0;
    if (repetition_works(core, run, group))
        core_issue(core, run, group->first_repeated, group->end_micro_op);
}

/* For a pass that leaves in the middle of a fetch group, as when an instruction faults. */
static void run_part(Core *core, const BlockRun *run, const FetchGroup *group)
{
    uint32_t end = group->end_micro_op;
    while (end > group->first_micro_op &&
           run->block->micro_ops[end - 1].instruction >= run->instructions)
        end--;
    core_issue(core, run, group->first_micro_op, end);
}

static void run_groups(Simulator *simulator, const BlockRun *run)
{
    Core *core = &simulator->core;
    Block *block = run->block;
    for (const FetchGroup *group = block->groups;; group++) {
        /* A sample taken during recovery finds the first instruction of the right path. */
        if (simulator->recovered_at > core->cycle)
            core_recover(core, simulator->recovered_at, &block->accounts[group->first_instruction]);
        if (group->repeat) {
            run_repetition(simulator, run, group);
        } else {
            core_fetch(core, run, group);
            if (group->end_instruction > run->instructions)
                run_part(core, run, group);
            else if (group->branch)
                run_branch(simulator, run, group);
            else
                core_issue(core, run, group->first_micro_op, group->end_micro_op);
        }
        if (group->end_instruction >= run->instructions)
            return;
    }
}

void simulator_run(Simulator *simulator, const BlockRun *run)
{
    Core *core = &simulator->core;
    assert(run->instructions <= run->block->instruction_count);
    if (!run->instructions)
        return;
    run->block->exits[run->instructions - 1]++;
    core->pass_slots = run->slots ? run->slots : simulator->discarded_slots;
    core->forced_hits = run->forced_hits;
    core->noted_hits = run->noted_hits;
    uint64_t before = core->micro_op_count;
    run_groups(simulator, run);
    uint64_t micro_ops = core->micro_op_count - before;
    uint64_t retired =
        core->issued[(core->micro_op_count - 1) % MAX_WINDOW].retired * core->table.issue_width;
    core->pass_slots[SLOT_RETIRING] += micro_ops;
    simulator->pass_time =
        later(retired, simulator->retired_at + micro_ops) - simulator->retired_at;
    simulator->retired_at += simulator->pass_time;
    run->block->time += simulator->pass_time;
}

uint64_t simulator_pass_time(const Simulator *simulator)
{
    return simulator->pass_time;
}

void simulator_warm(Simulator *simulator, const BlockRun *run)
{
    Core *core = &simulator->core;
    const Block *block = run->block;
    assert(run->instructions <= block->instruction_count);
    if (!run->instructions)
        return;

    for (uint32_t i = 0; i < block->access_count; i++) {
        uint16_t access = block->accesses[i];
        if (access < run->access_count && run->addresses[access])
            memory_warm(&core->memory, run->addresses[access], core->cycle);
    }
    for (const FetchGroup *group = block->groups;; group++) {
        fetch_warm_group(&core->fetch, &core->memory, group, core->cycle);
        if (group->branch && group->end_instruction <= run->instructions && !run->forced_hits)
            resolve(simulator, run, group);
        if (group->end_instruction >= run->instructions)
            return;
    }
}

void simulator_train(Simulator *simulator, const BlockRun *run)
{
    for (const FetchGroup *group = run->block->first_branch;
         group && group->end_instruction <= run->instructions; group++) {
        if (group->branch)
            resolve(simulator, run, group);
        if (group->end_instruction == run->instructions)
            return;
    }
}

/* More would only push its own start out of the caches. */
void simulator_fill(Simulator *simulator, uint64_t address, uint64_t size)
{
    enum { MOST_BYTES = 16 << 20 };
    Core *core = &simulator->core;
    for (uint64_t left = earlier(size, MOST_BYTES); left > 0; left -= earlier(left, LINE_SIZE))
        memory_warm(&core->memory, address + size - left, core->cycle);
}

void simulator_set_upper(Simulator *simulator, bool is_dirty)
{
    core_set_upper(&simulator->core, is_dirty);
}

void simulator_share_lines(Simulator *simulator, const SharedLine *lines, size_t count)
{
    memory_share_lines(&simulator->core.memory, lines, count);
}

HugePages *simulator_huge_pages(Simulator *simulator)
{
    return simulator->core.memory.huge_pages;
}

void simulator_touch(Simulator *simulator, const uint64_t *addresses, size_t count)
{
    Core *core = &simulator->core;
    for (size_t i = 0; i < count; i++)
        memory_warm(&core->memory, addresses[i], core->cycle);
}

InstructionCost block_cost(const Block *block, size_t instruction)
{
    assert(instruction < block->instruction_count);
    InstructionCost cost = {.unknown = block->unknown[instruction]};
    for (size_t i = instruction; i < block->instruction_count; i++)
        cost.executions += block->exits[i];
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        cost.slots[kind] = block->accounts[instruction].slots[kind];
    return cost;
}

uint64_t block_time(const Block *block)
{
    return block->time;
}

void block_clear_costs(Block *block)
{
    block->time = 0;
    memset(block->exits, 0, block->instruction_count * sizeof *block->exits);
    memset(block->accounts, 0, block->instruction_count * sizeof *block->accounts);
}

double simulator_cycles(const Simulator *simulator)
{
    const Core *core = &simulator->core;
    return (double)core->cycle + (double)core->slot / core->table.issue_width;
}
