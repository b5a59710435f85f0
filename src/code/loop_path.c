#include "code/loop_path.h"

enum { LONGEST_ROUND = 4000, FEWEST_TRIPS = 3, MOST_TRIPS = 1 << 27 };

static const FlowEdge *edges_of(const CfgFunction *function, uint32_t block, const FlowEdge **end)
{
    const CfgBlock *from = &function->blocks.items[block];
    *end = function->edges.items + from->first_edge + from->features[FEATURE_SUCCESSORS];
    return function->edges.items + from->first_edge;
}

/* Goes through the blocks backwards, so an edge that closes an inner cycle leads to no length yet.
 */
static void find_longest(const CfgFunction *function, uint32_t loop, size_t *length, uint32_t *next)
{
    uint32_t header = function->loops.items[loop].header;
    for (size_t i = function->order.count; i-- > 0;) {
        uint32_t block = function->order.items[i];
        const CfgBlock *here = &function->blocks.items[block];
        if (!cfg_loop_holds(function, loop, block))
            continue;
        const FlowEdge *end;
        size_t own = here->is_cold ? 1 : here->features[FEATURE_INSTRUCTIONS], longest = 0;
        for (const FlowEdge *edge = edges_of(function, block, &end); edge < end; edge++) {
            if ((edge->to == header || length[edge->to] > 0) && own + length[edge->to] > longest) {
                longest = own + length[edge->to];
                next[block] = edge->to;
            }
        }
        length[block] = longest;
        if (block == header)
            return;
    }
}

static Leg make_leg(const CfgFunction *function, uint32_t loop, uint32_t block)
{
    const FlowEdge *end;
    size_t inside = 0, all = 0;
    for (const FlowEdge *edge = edges_of(function, block, &end); edge < end; edge++, all++)
        inside += cfg_loop_holds(function, loop, edge->to);
    return (Leg){&function->blocks.items[block], .may_leave = inside != all, .chooses = inside > 1};
}

static bool is_in(const CfgBlock *block, uint64_t address)
{
    return address - block->address < block->size;
}

Round round_find(Arena *arena, const Image *image, const CfgFunction *function, uint32_t loop)
{
    uint32_t header = function->loops.items[loop].header, block = header;
    size_t *length = ARENA_NEW(arena, size_t, function->blocks.count);
    uint32_t *next = ARENA_NEW(arena, uint32_t, function->blocks.count);
    find_longest(function, loop, length, next);
    Round round = {0};
    if (length[header] == 0 || length[header] > LONGEST_ROUND)
        return round;
    size_t room = 0;
    do {
        LIST_PUSH(arena, &round.legs, make_leg(function, loop, block));
        room += function->blocks.items[block].features[FEATURE_INSTRUCTIONS];
        block = next[block];
    } while (block != header);
    Decoded *code = round.instructions.items = ARENA_NEW(arena, Decoded, room);
    for (Leg *leg = round.legs.items; leg < round.legs.items + round.legs.count; leg++) {
        leg->first = leg->end = round.instructions.count;
        for (uint64_t at = leg->block->address;
             leg->end < room && is_in(leg->block, at) && image_decode(image, at, &code[leg->end]);)
            at += code[leg->end++].zydis.length;
        round.instructions.count = leg->end;
    }
    return round;
}

static void run_block(const Image *image, const CfgBlock *block, Machine *machine)
{
    Decoded instruction;
    Access ignored[MOST_ACCESSES];
    for (uint64_t at = block->address; is_in(block, at) && image_decode(image, at, &instruction);
         at += instruction.zydis.length)
        machine_step(machine, &instruction, ignored);
}

Machine *rounds_entries(Arena *arena, const Image *image, const CfgFunction *function)
{
    const CfgBlock *blocks = function->blocks.items;
    Machine *entries = ARENA_NEW(arena, Machine, function->loops.count);
    Arena scratch = {0};
    Machine **after = ARENA_NEW(&scratch, Machine *, function->blocks.count);
    for (size_t loop = 0; loop < function->loops.count; loop++)
        for (uint32_t block = blocks[function->loops.items[loop].header].dominator;
             block != CFG_NONE && !after[block]; block = blocks[block].dominator)
            after[block] = ARENA_NEW(&scratch, Machine, 1);

    Machine start = machine_start();
    for (size_t i = 0; i < function->order.count; i++) {
        uint32_t number = function->order.items[i];
        const CfgBlock *block = &blocks[number];
        const Machine *before = block->dominator == CFG_NONE ? &start : after[block->dominator];
        if (block->loop != CFG_NONE && function->loops.items[block->loop].header == number)
            entries[block->loop] = *before;
        if (!after[number])
            continue;
        *after[number] = *before;
        run_block(image, block, after[number]);
    }
    arena_free(&scratch);
    return entries;
}

/* Goes round once, and returns what the last way out was decided by. */
static int64_t go_round(const Round *round, Machine *machine)
{
    int64_t difference = 0;
    Access ignored[MOST_ACCESSES];
    for (const Leg *leg = round->legs.items; leg < round->legs.items + round->legs.count; leg++) {
        for (size_t i = leg->first; i < leg->end; i++)
            machine_step(machine, &round->instructions.items[i], ignored);
        difference = leg->may_leave ? machine->difference : difference;
    }
    return difference;
}

/* A very short count is more often the first row of a triangle than the truth. */
double round_trips(const Round *round, Machine entry)
{
    double first = (double)go_round(round, &entry), second = (double)go_round(round, &entry);
    double trips = first == second ? 0 : first / (first - second) + 1;
    double third = (double)go_round(round, &entry);
    return third - second == second - first && trips >= FEWEST_TRIPS && trips < MOST_TRIPS ? trips
                                                                                           : 0;
}
