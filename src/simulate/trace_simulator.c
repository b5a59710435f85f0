/* The simulator keeps costs in its blocks, so passes that count differently go through different
 * copies of a block. The costs move to the profile whenever the windows' weight changes. Passes are
 * counted for each exit as they arrive, and are spread over the instructions only at the end. */
#include "simulate/trace_simulator.h"

#include "simulate/call_stack.h"
#include "simulate/emulation.h"

#include <stdlib.h>

/* Which of a pass's instructions count. The low bit of its mark selects COUNT_FOCUS or COUNT_ALL.
 */
typedef enum { COUNT_FOCUS, COUNT_ALL, COUNT_NONE, COUNT_KINDS } CountScope;

typedef struct {
    Block *copies[COUNT_KINDS]; /* each is NULL until it is needed */
    bool has_costs;
    CallBlock calls;
    BlockShape shape;
    InstructionProfile **sites;
} TracedBlock;

typedef struct {
    TracedBlock *block;
    MessageExit reach;
    bool moves_stack;
    uint64_t passes[2], timed_passes[2]; /* by CountScope */
} TracedExit;

struct TraceSimulator {
    Arena arena;
    Profile *profile;
    const char *focus;
    Simulator *simulator;
    CallStack *calls;
    uint32_t weight; /* of the costs in the blocks; 0 in the startup */
    LIST(TracedBlock *) blocks;
    Map block_indexes; /* the latest at each address */
    TracedExit *exits; /* on the heap, since a large program has many */
    size_t exit_count, exit_capacity;
};

TraceSimulator *trace_simulator_create(const Cpu *cpu, const char *focus, Profile *profile)
{
    TraceSimulator *traced = heap_alloc(1, sizeof *traced);
    *traced = (TraceSimulator){.profile = profile,
                               .focus = focus,
                               .simulator = simulator_create(cpu),
                               .calls = call_stack_create(profile)};
    return traced;
}

static bool counts(const TraceSimulator *traced, const InstructionProfile *site, CountScope scope)
{
    return scope == COUNT_ALL || profile_site_is_in(traced->profile, site, traced->focus);
}

static int focus_roles(const TraceSimulator *traced, const TracedBlock *block)
{
    size_t count = block->shape.instruction_count;
    uint32_t holder = inline_stack_outermost(block->sites[0]->inline_stack);
    int roles = profile_function_is(traced->profile, holder, traced->focus) ? FOCUS_WHOLE : 0;
    for (size_t i = 0; i < count; i++)
        if (counts(traced, block->sites[i], COUNT_FOCUS))
            roles |= FOCUS_IN_PART | (i + 1 == count ? FOCUS_AT_END : 0);
    return roles;
}

static void add_exit(TraceSimulator *traced, TracedExit exit)
{
    if (traced->exit_count == traced->exit_capacity) {
        traced->exit_capacity = 2 * traced->exit_capacity + 1024;
        traced->exits = heap_resize(traced->exits, traced->exit_capacity, sizeof exit);
    }
    traced->exits[traced->exit_count++] = exit;
}

int trace_simulator_add_block(TraceSimulator *traced, const SentBlock *sent)
{
    Arena *arena = &traced->arena;
    const BlockShape *shape = &sent->shape;
    TracedBlock *block = ARENA_NEW(arena, TracedBlock, 1);
    block->shape = *shape;
    block->sites = ARENA_NEW(arena, InstructionProfile *, shape->instruction_count);
    uint64_t offset = sent->offset;
    for (size_t i = 0; i < shape->instruction_count; offset += shape->lengths[i++]) {
        block->sites[i] = profile_site(traced->profile, sent->object, offset);
        block->sites[i]->kind =
            emulation_classify(shape->code + (offset - sent->offset), shape->lengths[i]);
    }
    block->calls =
        call_stack_describe_block(arena, block->sites, shape->instruction_count, sent->ending);
    for (size_t i = 0; i < sent->exit_count; i++) {
        bool moves_stack =
            sent->ending != ENDING_OTHER && i + 1 == sent->exit_count && sent->exits[i].accesses;
        add_exit(traced, (TracedExit){block, sent->exits[i], moves_stack});
    }
    *map_slot(arena, &traced->block_indexes, &shape->address, sizeof shape->address, 0) =
        traced->blocks.count;
    LIST_PUSH(arena, &traced->blocks, block);
    return traced->focus ? focus_roles(traced, block) : 0;
}

static void flush_copy(TraceSimulator *traced, const TracedBlock *block, CountScope scope)
{
    double weight = traced->weight ? traced->weight : 1;
    for (size_t i = 0; i < block->shape.instruction_count; i++) {
        InstructionProfile *site = block->sites[i];
        if (!counts(traced, site, scope))
            continue;
        InstructionCost cost = block_cost(block->copies[scope], i);
        SampledCost *timing = traced->weight ? &site->windows : &site->startup;
        timing->passes += weight * (double)cost.executions;
        for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
            timing->slots[kind] += weight * (double)cost.slots[kind];
        site->unknown |= cost.unknown;
    }
    block_clear_costs(block->copies[scope]);
}

static void flush_costs(TraceSimulator *traced)
{
    call_stack_flush(traced->calls, traced->weight);
    for (size_t i = 0; i < traced->blocks.count; i++) {
        TracedBlock *block = traced->blocks.items[i];
        for (CountScope scope = 0; block->has_costs && scope < COUNT_NONE; scope++)
            if (block->copies[scope])
                flush_copy(traced, block, scope);
        block->has_costs = false;
    }
}

static CountScope scope_of(const TraceSimulator *traced, uint64_t mark)
{
    return traced->focus ? mark % 2 : COUNT_ALL;
}

static Block *copy_of(TraceSimulator *traced, TracedBlock *block, CountScope scope)
{
    if (!block->copies[scope])
        block->copies[scope] = simulator_add_block(traced->simulator, &block->shape);
    return block->copies[scope];
}

void trace_simulator_run(TraceSimulator *traced, const MessageRuns *head, const uint32_t *marks,
                         const uint64_t *addresses)
{
    if (head->phase == PHASE_WINDOW && head->weight != traced->weight) {
        flush_costs(traced);
        traced->weight = head->weight;
    }
    bool timed = head->phase == PHASE_STARTUP || head->phase == PHASE_WINDOW;
    TracedExit *exits = traced->exits;
    for (size_t i = 0; i < head->run_count; i++) {
        TracedExit *exit = &exits[marks[i] / 2];
        TracedBlock *block = exit->block;
        CountScope scope = scope_of(traced, marks[i]);
        BlockRun run = {copy_of(traced, block, timed ? scope : COUNT_NONE),
                        exit->reach.instructions, exit->reach.accesses, addresses,
                        i + 1 < head->run_count ? exits[marks[i + 1] / 2].block->shape.address
                                                : head->next};
        addresses += run.access_count;
        exit->passes[scope]++;
        if (head->phase == PHASE_WARM) {
            simulator_warm(traced->simulator, &run);
            continue;
        }
        exit->timed_passes[scope] += timed;
        block->has_costs |= timed;
        run.slots = call_stack_add_pass(
            traced->calls, &block->calls, run.instructions - exit->reach.repeats,
            exit->moves_stack ? addresses[-1] : 0, timed && scope == COUNT_ALL);
        simulator_run(traced->simulator, &run);
    }
}

void trace_simulator_touch(TraceSimulator *traced, const uint64_t *addresses, size_t count)
{
    simulator_touch(traced->simulator, addresses, count);
}

void trace_simulator_count(TraceSimulator *traced, const MessageCount *count)
{
    traced->exits[count->mark / 2].passes[scope_of(traced, count->mark)] += count->passes;
}

void trace_simulator_set_frames(TraceSimulator *traced, const MessageFrame *frames, size_t count)
{
    call_stack_reset(traced->calls, count);
    for (const MessageFrame *frame = frames; frame < frames + count; frame++) {
        size_t callee;
        bool known =
            map_find(&traced->block_indexes, &frame->target, sizeof frame->target, &callee);
        call_stack_push(traced->calls, frame->stack_slot, &traced->exits[frame->exit].block->calls,
                        known ? &traced->blocks.items[callee]->calls : NULL);
    }
}

static void spread_passes(const TraceSimulator *traced, const TracedExit *exit, CountScope scope)
{
    for (size_t i = 0; exit->passes[scope] && i < exit->reach.instructions; i++) {
        InstructionProfile *site = exit->block->sites[i];
        if (!counts(traced, site, scope))
            continue;
        site->passes += exit->passes[scope];
        if (!exit->reach.repeats || i + 1 < exit->reach.instructions) {
            site->executions += exit->passes[scope];
            site->detailed_executions += exit->timed_passes[scope];
        }
    }
}

void trace_simulator_finish(TraceSimulator *traced)
{
    flush_costs(traced);
    for (size_t i = 0; i < traced->exit_count; i++)
        for (CountScope scope = 0; scope < COUNT_NONE; scope++)
            spread_passes(traced, &traced->exits[i], scope);
    call_stack_destroy(traced->calls);
    simulator_destroy(traced->simulator);
    arena_free(&traced->arena);
    free(traced->exits);
    free(traced);
}
