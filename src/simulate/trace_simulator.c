/* The simulator keeps costs in its blocks, so passes that count differently go through different
 * copies of a block. The costs move to the profile whenever the windows' weight changes. Passes are
 * counted for each exit as they arrive, and are spread over the instructions only at the end. */
#include "simulate/trace_simulator.h"

#include "simulate/call_stack.h"
#include "simulate/emulation.h"

#include <stdlib.h>

/* Which of a pass's instructions count. The first two go by the low bit of its mark. */
typedef enum { COUNT_FOCUS, COUNT_ALL, COUNT_NONE, COUNT_KINDS } Counting;

typedef struct {
    Block *copies[COUNT_KINDS]; /* each is NULL until it is needed */
    bool has_costs;
    CallBlock calls;
    BlockShape shape;
    InstructionProfile **sites;
} TracedBlock;

typedef struct {
    TracedBlock *block;
    StreamExit reach;
    bool moves_stack;
    uint64_t passes[2], timed_passes[2]; /* by Counting */
} Exit;

struct Player {
    Arena arena;
    Profile *profile;
    const char *focus;
    Simulator *simulator;
    Calls *calls;
    uint32_t weight; /* of the costs in the blocks; 0 in the opening */
    LIST(TracedBlock *) blocks;
    Map block_indexes; /* the latest at each address */
    Exit *exits;       /* on the heap, since a large program has many */
    size_t exit_count, exit_capacity;
};

Player *player_create(const Cpu *cpu, const char *focus, Profile *profile)
{
    Player *player = heap_alloc(1, sizeof *player);
    *player = (Player){.profile = profile,
                       .focus = focus,
                       .simulator = simulator_create(cpu),
                       .calls = calls_create(profile)};
    return player;
}

static bool counts(const Player *player, const InstructionProfile *site, Counting counting)
{
    return counting == COUNT_ALL || profile_site_is_in(player->profile, site, player->focus);
}

static int focus_roles(const Player *player, const TracedBlock *block)
{
    size_t count = block->shape.instruction_count;
    uint32_t holder = nest_holder(block->sites[0]->nest);
    int roles = profile_function_is(player->profile, holder, player->focus) ? FOCUS_WHOLE : 0;
    for (size_t i = 0; i < count; i++)
        if (counts(player, block->sites[i], COUNT_FOCUS))
            roles |= FOCUS_IN_PART | (i + 1 == count ? FOCUS_AT_END : 0);
    return roles;
}

static void add_exit(Player *player, Exit exit)
{
    if (player->exit_count == player->exit_capacity) {
        player->exit_capacity = 2 * player->exit_capacity + 1024;
        player->exits = heap_resize(player->exits, player->exit_capacity, sizeof exit);
    }
    player->exits[player->exit_count++] = exit;
}

int player_add_block(Player *player, const SentBlock *sent)
{
    Arena *arena = &player->arena;
    const BlockShape *shape = &sent->shape;
    TracedBlock *block = ARENA_NEW(arena, TracedBlock, 1);
    block->shape = *shape;
    block->sites = ARENA_NEW(arena, InstructionProfile *, shape->instruction_count);
    uint64_t offset = sent->offset;
    for (size_t i = 0; i < shape->instruction_count; offset += shape->lengths[i++]) {
        block->sites[i] = profile_site(player->profile, sent->object, offset);
        block->sites[i]->kind =
            emulation_classify(shape->code + (offset - sent->offset), shape->lengths[i]);
    }
    block->calls = calls_describe(arena, block->sites, shape->instruction_count, sent->ending);
    for (size_t i = 0; i < sent->exit_count; i++) {
        bool moves_stack =
            sent->ending != ENDING_OTHER && i + 1 == sent->exit_count && sent->exits[i].accesses;
        add_exit(player, (Exit){block, sent->exits[i], moves_stack});
    }
    *map_slot(arena, &player->block_indexes, &shape->address, sizeof shape->address, 0) =
        player->blocks.count;
    LIST_PUSH(arena, &player->blocks, block);
    return player->focus ? focus_roles(player, block) : 0;
}

static void harvest_copy(Player *player, const TracedBlock *block, Counting counting)
{
    double weight = player->weight ? player->weight : 1;
    for (size_t i = 0; i < block->shape.instruction_count; i++) {
        InstructionProfile *site = block->sites[i];
        if (!counts(player, site, counting))
            continue;
        InstructionCost cost = block_cost(block->copies[counting], i);
        SampledCost *timing = player->weight ? &site->windows : &site->opening;
        timing->passes += weight * (double)cost.executions;
        for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
            timing->slots[kind] += weight * (double)cost.slots[kind];
        site->unknown |= cost.unknown;
    }
    block_clear_costs(block->copies[counting]);
}

static void harvest(Player *player)
{
    calls_harvest(player->calls, player->weight);
    for (size_t i = 0; i < player->blocks.count; i++) {
        TracedBlock *block = player->blocks.items[i];
        for (Counting counting = 0; block->has_costs && counting < COUNT_NONE; counting++)
            if (block->copies[counting])
                harvest_copy(player, block, counting);
        block->has_costs = false;
    }
}

static Counting counting_of(const Player *player, uint64_t mark)
{
    return player->focus ? mark % 2 : COUNT_ALL;
}

static Block *copy_of(Player *player, TracedBlock *block, Counting counting)
{
    if (!block->copies[counting])
        block->copies[counting] = simulator_add_block(player->simulator, &block->shape);
    return block->copies[counting];
}

void player_run(Player *player, const StreamRuns *head, const uint32_t *marks,
                const uint64_t *addresses)
{
    if (head->phase == PHASE_WINDOW && head->weight != player->weight) {
        harvest(player);
        player->weight = head->weight;
    }
    bool timed = head->phase == PHASE_OPENING || head->phase == PHASE_WINDOW;
    Exit *exits = player->exits;
    for (size_t i = 0; i < head->run_count; i++) {
        Exit *exit = &exits[marks[i] / 2];
        TracedBlock *block = exit->block;
        Counting counting = counting_of(player, marks[i]);
        BlockRun run = {copy_of(player, block, timed ? counting : COUNT_NONE),
                        exit->reach.instructions, exit->reach.accesses, addresses,
                        i + 1 < head->run_count ? exits[marks[i + 1] / 2].block->shape.address
                                                : head->next};
        addresses += run.access_count;
        exit->passes[counting]++;
        if (head->phase == PHASE_WARM) {
            simulator_warm(player->simulator, &run);
            continue;
        }
        exit->timed_passes[counting] += timed;
        block->has_costs |= timed;
        run.slots =
            calls_pass(player->calls, &block->calls, run.instructions - exit->reach.repeats,
                       exit->moves_stack ? addresses[-1] : 0, timed && counting == COUNT_ALL);
        simulator_run(player->simulator, &run);
    }
}

void player_touch(Player *player, const uint64_t *addresses, size_t count)
{
    simulator_touch(player->simulator, addresses, count);
}

void player_count(Player *player, const StreamCount *count)
{
    player->exits[count->mark / 2].passes[counting_of(player, count->mark)] += count->passes;
}

void player_set_frames(Player *player, const StreamFrame *frames, size_t count)
{
    calls_unwind(player->calls, count);
    for (const StreamFrame *frame = frames; frame < frames + count; frame++) {
        size_t callee;
        bool known =
            map_find(&player->block_indexes, &frame->target, sizeof frame->target, &callee);
        calls_open(player->calls, frame->slot, &player->exits[frame->exit].block->calls,
                   known ? &player->blocks.items[callee]->calls : NULL);
    }
}

static void spread_passes(const Player *player, const Exit *exit, Counting counting)
{
    for (size_t i = 0; exit->passes[counting] && i < exit->reach.instructions; i++) {
        InstructionProfile *site = exit->block->sites[i];
        if (!counts(player, site, counting))
            continue;
        site->passes += exit->passes[counting];
        if (!exit->reach.repeats || i + 1 < exit->reach.instructions) {
            site->executions += exit->passes[counting];
            site->detailed_executions += exit->timed_passes[counting];
        }
    }
}

void player_finish(Player *player)
{
    harvest(player);
    for (size_t i = 0; i < player->exit_count; i++)
        for (Counting counting = 0; counting < COUNT_NONE; counting++)
            spread_passes(player, &player->exits[i], counting);
    calls_destroy(player->calls);
    simulator_destroy(player->simulator);
    arena_free(&player->arena);
    free(player->exits);
    free(player);
}
