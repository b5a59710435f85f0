/* The simulator keeps costs in its blocks, so passes that count differently go through different
 * copies of a block, as do those of each placement. The costs move to the profile whenever the
 * windows' weight or batch changes. Passes are counted for each exit as they arrive, and are spread
 * over the instructions only at the end. */
#include "simulate/trace_simulator.h"

#include "pipeline/cpu.h"
#include "simulate/allocation_sites.h"
#include "simulate/calls/stretches.h"
#include "simulate/emulation.h"
#include "simulate/kernel_cost.h"
#include "simulate/placement.h"
#include "simulate/thread_cores.h"
#include "simulate/window_keeper.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)SENT_QUOTIENT_BITS == (int)TRAIT_QUOTIENT_BITS &&
                   (int)SENT_WIDE_DIVIDEND == (int)TRAIT_WIDE_DIVIDEND &&
                   (int)SENT_DENORMAL == (int)TRAIT_DENORMAL,
               "the words of operands go to the simulator as they come");

/* Which of a pass's instructions count. The low bit of its mark selects COUNT_FOCUS or COUNT_ALL.
 */
typedef enum { COUNT_FOCUS, COUNT_ALL, COUNT_NONE, COUNT_KINDS } CountScope;

typedef struct {
    Block *copies[PLACEMENT_COUNT][COUNT_KINDS]; /* each is NULL until it is needed */
    PlacedCode placed;
    bool has_costs;
    CallBlock *calls;
    CodeToKeep code;
} TracedBlock;

typedef struct {
    TracedBlock *block;
    uint64_t address, placed_address; /* of the block */
    MessageExit reach;
    bool moves_stack;
    uint64_t passes[2], timed_passes[2]; /* by CountScope */
} TracedExit;

struct TraceSimulator {
    Arena arena;
    Profile *profile;
    const Cpu *cpu;
    ThreadCores cores;
    CallBlocks call_blocks; /* in the order of `blocks` */
    CallStack *calls;
    Stretches stretches;
    LIST(SentFrame) frames; /* the last that were described */
    WindowKeeper *keeper;
    AllocationSites allocations;
    Map faulted_pages;      /* a bit for each, by their number over 64 */
    uint32_t weight, batch; /* of the costs in the blocks; the first is 0 in the startup */
    Placement placement;
    uint32_t turn;        /* counts the periods, and as many pieces of the startup */
    uint32_t turn_passes; /* in the current piece */
    Phase phase;          /* of the last passes */
    LIST(TracedBlock *) blocks, costly_blocks; /* the second has those with costs */
    TracedExit *exits;                         /* on the heap, since a large program has many */
    size_t exit_count, exit_capacity;
};

TraceSimulator *trace_simulator_create(const Cpu *cpu, const char *focus, Profile *profile)
{
    TraceSimulator *traced = heap_alloc(1, sizeof *traced);
    *traced = (TraceSimulator){.profile = profile,
                               .cpu = cpu,
                               .call_blocks = {&traced->arena, profile},
                               .calls = call_stack_create(profile),
                               .placement = {&traced->arena, profile},
                               .stretches = {&traced->arena, profile}};
    profile->focus = focus;
    thread_cores_init(&traced->cores, cpu);
    traced->keeper = window_keeper_create(profile, &traced->cores, &traced->allocations);
    return traced;
}

void trace_simulator_begin(TraceSimulator *traced)
{
    window_keeper_begin(traced->keeper);
}

static bool counts(const TraceSimulator *traced, const InstructionProfile *site, CountScope scope)
{
    return scope == COUNT_ALL || profile_is_in_focus(traced->profile, site->inline_stack);
}

static int focus_roles(const TraceSimulator *traced, const TracedBlock *block)
{
    size_t count = block->code.shape.instruction_count;
    uint32_t holder = inline_stack_outermost(block->code.sites[0]->inline_stack);
    int roles = traced->profile->functions.items[holder].is_focus ? FOCUS_WHOLE : 0;
    for (size_t i = 0; i < count; i++)
        if (counts(traced, block->code.sites[i], COUNT_FOCUS))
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
    block->code.shape = *shape;
    block->code.sites = ARENA_NEW(arena, InstructionProfile *, shape->instruction_count);
    uint64_t offset = sent->offset;
    for (size_t i = 0; i < shape->instruction_count; offset += shape->lengths[i++]) {
        InstructionProfile *site = profile_site(traced->profile, sent->object, offset);
        const uint8_t *code = shape->code + (offset - sent->offset);
        site->kind = emulation_classify(code, shape->lengths[i]);
        site->length = (uint8_t)earlier(shape->lengths[i], LONGEST_INSTRUCTION);
        memcpy(site->code, code, site->length);
        block->code.sites[i] = site;
    }
    block->placed = traced->profile->is_steady
                        ? placement_find(&traced->placement, block->code.sites[0], shape->address)
                        : (PlacedCode){shape->address};
    block->code.ends_in_call = sent->ending == ENDING_CALL;
    block->calls = call_blocks_add(&traced->call_blocks, shape, block->code.sites, sent->ending);
    for (size_t i = 0; i < sent->exit_count; i++) {
        bool moves_stack =
            sent->ending != ENDING_OTHER && i + 1 == sent->exit_count && sent->exits[i].accesses;
        add_exit(traced, (TracedExit){block, shape->address, block->placed.address, sent->exits[i],
                                      moves_stack});
    }
    LIST_PUSH(arena, &traced->blocks, block);
    return traced->profile->focus ? focus_roles(traced, block) : 0;
}

/* A block's time is shared out among its instructions as its slots are. */
static double time_per_slot(const Block *copy, size_t instruction_count)
{
    uint64_t slots = 0;
    for (size_t i = 0; i < instruction_count; i++) {
        InstructionCost cost = block_cost(copy, i);
        for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
            slots += cost.slots[kind];
    }
    return slots ? (double)block_time(copy) / (double)slots : 0;
}

static void add_to_batch(TraceSimulator *traced, InstructionProfile *site, const SampledCost *cost)
{
    if (!site->batches)
        site->batches = ARENA_NEW(&traced->profile->arena, BatchCosts, 1);
    site->batches->passes[traced->batch] += (float)(traced->weight * cost->passes);
    site->batches->time[traced->batch] += (float)(traced->weight * cost->time);
}

static void flush_copy(TraceSimulator *traced, const TracedBlock *block, Block *copy,
                       CountScope scope)
{
    double weight = traced->weight ? traced->weight : 1;
    double pace = time_per_slot(copy, block->code.shape.instruction_count);
    for (size_t i = 0; i < block->code.shape.instruction_count; i++) {
        InstructionProfile *site = block->code.sites[i];
        if (!counts(traced, site, scope))
            continue;
        InstructionCost cost = block_cost(copy, i);
        SampledCost timed = {(double)cost.executions};
        for (int kind = 0; kind < SLOT_KIND_COUNT; kind++) {
            timed.slots[kind] = (double)cost.slots[kind];
            timed.time += pace * (double)cost.slots[kind];
        }
        sampled_cost_add(traced->weight ? &site->windows : &site->startup, &timed, weight);
        if (traced->weight && timed.passes > 0)
            add_to_batch(traced, site, &timed);
        site->unknown |= cost.unknown;
    }
    block_clear_costs(copy);
}

static void flush_costs(TraceSimulator *traced)
{
    for (size_t i = 0; i < traced->costly_blocks.count; i++) {
        TracedBlock *block = traced->costly_blocks.items[i];
        for (int place = 0; place < PLACEMENT_COUNT; place++)
            for (CountScope scope = 0; scope < COUNT_NONE; scope++)
                if (block->copies[place][scope])
                    flush_copy(traced, block, block->copies[place][scope], scope);
        block->has_costs = false;
    }
    traced->costly_blocks.count = 0;
}

static CountScope scope_of(const TraceSimulator *traced, uint64_t mark)
{
    return traced->profile->focus ? mark % 2 : COUNT_ALL;
}

static Block *copy_of(TraceSimulator *traced, TracedBlock *block, uint32_t place, CountScope scope)
{
    Block **copy = &block->copies[place][scope];
    if (!*copy) {
        BlockShape shape = block->code.shape;
        shape.shift = place * PLACEMENT_STEP;
        shape.address = block->placed.address + shape.shift;
        *copy = simulator_add_block(traced->cores.cores[0].simulator, &shape);
    }
    return *copy;
}

static TracedBlock *block_at(const TraceSimulator *traced, uint64_t address)
{
    size_t index;
    bool known = map_find(&traced->call_blocks.by_start, &address, sizeof address, &index);
    return known ? traced->blocks.items[index] : NULL;
}

/* Where the code that follows a message is placed. Code that has not run yet is taken to have moved
 * with the last pass. */
static uint64_t place_next(const TraceSimulator *traced, const MessageRuns *head,
                           const uint32_t *marks)
{
    if (!traced->profile->is_steady || head->run_count == 0)
        return head->next;
    const TracedBlock *next = block_at(traced, head->next);
    const TracedExit *last = &traced->exits[marks[head->run_count - 1] / 2];
    return next ? next->placed.address : head->next - last->address + last->placed_address;
}

static void train(TraceSimulator *traced, const MessageRuns *head, const uint32_t *marks)
{
    TracedExit *exits = traced->exits;
    uint64_t after = place_next(traced, head, marks);
    Simulator *simulator = traced->cores.running->simulator;
    for (size_t i = 0; i < head->run_count; i++) {
        TracedExit *exit = &exits[marks[i] / 2];
        exit->passes[scope_of(traced, marks[i])]++;
        simulator_train(simulator, &(BlockRun){copy_of(traced, exit->block, 0, COUNT_NONE),
                                               exit->reach.instructions,
                                               .next = i + 1 < head->run_count
                                                           ? exits[marks[i + 1] / 2].placed_address
                                                           : after});
    }
}

/* Each turn has the next placement, and each round of those goes to the next batch. */
static void take_turn(TraceSimulator *traced, const MessageRuns *head)
{
    enum { STARTUP_PIECE = 4096 }; /* passes */
    traced->turn_passes += head->phase == PHASE_STARTUP ? head->run_count : 0;
    if (traced->turn_passes >= STARTUP_PIECE ||
        (head->phase == PHASE_BRANCHES && traced->phase != PHASE_BRANCHES)) {
        traced->turn =
            traced->phase == PHASE_STARTUP && head->phase != PHASE_STARTUP ? 0 : traced->turn + 1;
        traced->turn_passes = 0;
    }
    traced->phase = head->phase;
    uint32_t batch = traced->turn / PLACEMENT_COUNT % BATCH_COUNT;
    if (head->phase == PHASE_WINDOW && (head->weight != traced->weight || batch != traced->batch)) {
        flush_costs(traced);
        traced->weight = head->weight;
        traced->batch = batch;
    }
}

void trace_simulator_run(TraceSimulator *traced, const MessageRuns *head, const uint32_t *marks,
                         const uint64_t *addresses)
{
    bool timed = head->phase == PHASE_STARTUP || head->phase == PHASE_WINDOW;
    window_keeper_begin_runs(traced->keeper, head);
    stretches_drop(&traced->stretches);
    take_turn(traced, head);
    if (head->phase == PHASE_BRANCHES) {
        train(traced, head, marks);
        return;
    }
    PassShare share =
        head->phase == PHASE_WINDOW
            ? (PassShare){head->weight, traced->stretches.has_begun ? PART_BURSTS : PART_WINDOWS}
            : (PassShare){timed, PART_STARTUP};
    TracedExit *exits = traced->exits;
    Simulator *simulator = traced->cores.running->simulator;
    uint64_t after = place_next(traced, head, marks);
    for (size_t i = 0; i < head->run_count; i++) {
        TracedExit *exit = &exits[marks[i] / 2];
        const TracedExit *next = i + 1 < head->run_count ? &exits[marks[i + 1] / 2] : NULL;
        TracedBlock *block = exit->block;
        uint32_t place = block->placed.shifts ? traced->turn % PLACEMENT_COUNT : 0;
        CountScope scope = scope_of(traced, marks[i]);
        BlockRun run = {copy_of(traced, block, place, timed ? scope : COUNT_NONE),
                        exit->reach.instructions, exit->reach.accesses, addresses,
                        (next ? next->placed_address : after) + place * PLACEMENT_STEP};
        addresses += run.access_count;
        exit->passes[scope]++;
        if (traced->cores.passes_to_watch > 0)
            thread_cores_watch(&traced->cores, &block->code.shape, &run);
        if (head->phase == PHASE_WARM) {
            simulator_warm(simulator, &run);
            continue;
        }
        exit->timed_passes[scope] += timed;
        if (timed && !block->has_costs)
            LIST_PUSH(&traced->arena, &traced->costly_blocks, block);
        block->has_costs |= timed;
        uint64_t stack_slot = exit->moves_stack ? addresses[-1] : 0;
        share.only_in_focus = scope == COUNT_FOCUS;
        run.slots =
            call_stack_add_pass(traced->calls, block->calls, exit->reach, stack_slot, share);
        KeptPass *kept = window_keeper_add_pass(traced->keeper, &block->code, &run, stack_slot,
                                                next ? next->address : head->next);
        simulator_run(simulator, &run);
        run.slots[PASS_TIME] += simulator_pass_time(simulator);
        if (kept) {
            kept->time = simulator_pass_time(simulator);
            kept->counts = counts(traced, block->code.sites[0], scope);
        }
    }
}

void trace_simulator_touch(TraceSimulator *traced, const uint64_t *addresses, size_t count)
{
    simulator_touch(traced->cores.running->simulator, addresses, count);
}

void trace_simulator_count(TraceSimulator *traced, const MessageCount *count)
{
    TracedExit *exit = &traced->exits[count->mark / 2];
    CountScope scope = scope_of(traced, count->mark);
    exit->passes[scope] += count->passes;
    stretches_count(&traced->stretches, exit->block->calls, exit->reach, count->passes,
                    scope == COUNT_FOCUS);
}

void trace_simulator_add_target(TraceSimulator *traced, const MessageTarget *sent)
{
    CallBlock *from = traced->exits[sent->mark / 2].block->calls;
    call_blocks_bind(&traced->call_blocks, from, sent);
    if (counts(traced, from->last, scope_of(traced, sent->mark)))
        call_blocks_count(&traced->call_blocks, from, sent->target, sent->count);
}

/* The frames with no target come last, innermost first, and are known by where they returned to. */
static void describe_frames(TraceSimulator *traced, const MessageFrame *frames, size_t count)
{
    const CallBlocks *blocks = &traced->call_blocks;
    size_t open = 0;
    traced->frames.count = 0;
    for (; open < count && frames[open].target; open++)
        LIST_PUSH(&traced->arena, &traced->frames,
                  (SentFrame){frames[open].stack_slot,
                              traced->exits[frames[open].exit].block->calls,
                              call_blocks_at(blocks, frames[open].target)});
    while (count-- > open) {
        const CallBlock *caller =
            call_blocks_returning_to(blocks, traced->exits[frames[count].exit].address);
        if (caller)
            LIST_PUSH(&traced->arena, &traced->frames,
                      (SentFrame){0, caller, call_blocks_at(blocks, caller->target)});
    }
}

void trace_simulator_set_frames(TraceSimulator *traced, const MessageFrame *frames, size_t count)
{
    describe_frames(traced, frames, count);
    call_stack_replace(traced->calls, traced->frames.items, traced->frames.count);
    window_keeper_clear_stack(traced->keeper);
    for (const MessageFrame *frame = frames; frame < frames + count; frame++) {
        TracedBlock *callee = block_at(traced, frame->target);
        window_keeper_push(traced->keeper, frame->stack_slot,
                           &traced->exits[frame->exit].block->code, callee ? &callee->code : NULL);
    }
}

void trace_simulator_place_counts(TraceSimulator *traced, const MessageFrame *frames, size_t count)
{
    describe_frames(traced, frames, count);
    stretches_keep(&traced->stretches, traced->frames.items, traced->frames.count);
}

void trace_simulator_set_thread(TraceSimulator *traced, const MessageThread *thread)
{
    thread_cores_switch(&traced->cores, thread);
    window_keeper_set_upper(traced->keeper, thread->has_dirty_upper);
}

void trace_simulator_change_pages(TraceSimulator *traced, const MessagePages *pages)
{
    kernel_change_pages(traced->cores.running->simulator, pages);
}

void trace_simulator_expect_values(TraceSimulator *traced, const MessageValue *values, size_t count)
{
    window_keeper_expect_values(traced->keeper, values, count);
}

void trace_simulator_expect_allocations(TraceSimulator *traced, const MessageAllocation *blocks,
                                        size_t count)
{
    allocation_sites_set_blocks(&traced->allocations, blocks, count);
}

static const InstructionProfile *last_site(const TracedExit *exit)
{
    return exit->block->code.sites[exit->reach.instructions - 1];
}

void trace_simulator_add_allocation_site(TraceSimulator *traced, const MessageAllocationSite *sent)
{
    AllocationSite *site = allocation_sites_count(&traced->allocations, traced->profile, sent);
    for (size_t i = 0; i < sent->caller_count; i++)
        site->callers[i] = last_site(&traced->exits[sent->callers[i]]);
}

/* The innermost of the program's own code on the way to `site`; or NULL. The frames with no target
 * come last, and are the inner ones. */
static const InstructionProfile *own_caller(const TraceSimulator *traced,
                                            const InstructionProfile *site,
                                            const MessageFrame *frames, size_t count)
{
    size_t open = 0;
    while (open < count && frames[open].target)
        open++;
    for (size_t i = open; i < count && !profile_own_function(traced->profile, site); i++)
        site = traced->exits[frames[i].exit].block->code.sites[0];
    for (size_t i = open; i-- > 0 && !profile_own_function(traced->profile, site);)
        site = last_site(&traced->exits[frames[i].exit]);
    return profile_own_function(traced->profile, site) ? site : NULL;
}

/* How many of the pages have faulted before. */
static uint64_t count_refaults(TraceSimulator *traced, const MessageKernel *work)
{
    uint64_t count = 0, first = work->address >> PAGE_BITS;
    for (uint64_t page = first; page < first + work->size; page++) {
        size_t *seen = map_slot(&traced->arena, &traced->faulted_pages, &(uint64_t){page / 64},
                                sizeof page, 0);
        count += *seen >> page % 64 & 1;
        *seen |= (size_t)1 << page % 64;
    }
    return count;
}

static void note_cause(TraceSimulator *traced, const MessageKernel *work,
                       const InstructionProfile *site, const InstructionProfile *own, double cycles)
{
    bool is_fault = work->kind == WORK_FAULT;
    if (!own || !(is_fault || work->kind <= WORK_SEND))
        return;
    KernelCause *cause =
        causes_find(&traced->profile->arena, &traced->profile->causes,
                    (KernelCause){own, is_fault ? NULL : site,
                                  is_fault ? allocation_sites_last(&traced->allocations) : NULL});
    cause->count += is_fault ? work->size : 1;
    cause->cycles += cycles;
    if (is_fault) {
        cause->repeated_cycles +=
            cycles * (double)count_refaults(traced, work) / (double)later(work->size, 1);
    } else {
        cause->bytes += work->size;
        cause->repeated_cycles +=
            kernel_cost(traced->cpu, NULL, &(MessageKernel){.kind = work->kind});
    }
}

void trace_simulator_charge_kernel(TraceSimulator *traced, const MessageKernel *work,
                                   const MessageFrame *frames, size_t count)
{
    double cycles = kernel_cost(traced->cpu, traced->cores.running->simulator, work);
    const TracedExit *exit = &traced->exits[work->mark / 2];
    const TracedBlock *block = exit->block;
    InstructionProfile *site =
        block->code.sites[work->access < block->code.shape.access_count
                              ? block->code.shape.accesses[work->access].instruction
                              : exit->reach.instructions - 1];
    CountScope scope = scope_of(traced, work->mark);
    if (!counts(traced, site, scope))
        return;
    site->kernel_cycles += cycles;
    describe_frames(traced, frames, count);
    call_stack_charge_kernel(traced->profile, traced->frames.items, traced->frames.count,
                             block->calls, site, cycles);
    if (traced->profile->keeps_windows)
        note_cause(traced, work, site, own_caller(traced, site, frames, count), cycles);
}

static void spread_passes(const TraceSimulator *traced, const TracedExit *exit, CountScope scope)
{
    const CallBlock *calls = exit->block->calls;
    if (calls->target && last_site(exit) == calls->last && counts(traced, calls->last, scope))
        call_blocks_count(&traced->call_blocks, calls, calls->target, exit->passes[scope]);
    for (size_t i = 0; exit->passes[scope] && i < exit->reach.instructions; i++) {
        InstructionProfile *site = exit->block->code.sites[i];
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
    call_stack_finish(traced->calls);
    window_keeper_destroy(traced->keeper);
    allocation_sites_free(&traced->allocations);
    thread_cores_free(&traced->cores);
    arena_free(&traced->arena);
    free(traced->exits);
    free(traced);
}
