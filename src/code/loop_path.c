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

static PathBlock make_leg(const CfgFunction *function, uint32_t loop, uint32_t block)
{
    const FlowEdge *end;
    size_t inside = 0, all = 0;
    for (const FlowEdge *edge = edges_of(function, block, &end); edge < end; edge++, all++)
        inside += cfg_loop_holds(function, loop, edge->to);
    return (PathBlock){&function->blocks.items[block], .may_leave = inside != all,
                       .chooses = inside > 1};
}

static bool is_in(const CfgBlock *block, uint64_t address)
{
    return address - block->address < block->size;
}

LoopPath loop_path_find(Arena *arena, const Image *image, const CfgFunction *function,
                        uint32_t loop)
{
    uint32_t header = function->loops.items[loop].header, block = header;
    size_t *length = ARENA_NEW(arena, size_t, function->blocks.count);
    uint32_t *next = ARENA_NEW(arena, uint32_t, function->blocks.count);
    find_longest(function, loop, length, next);
    LoopPath path = {0};
    if (length[header] == 0 || length[header] > LONGEST_ROUND)
        return path;
    size_t room = 0;
    do {
        LIST_PUSH(arena, &path.blocks, make_leg(function, loop, block));
        room += function->blocks.items[block].features[FEATURE_INSTRUCTIONS];
        block = next[block];
    } while (block != header);
    Decoded *code = path.instructions.items = ARENA_NEW(arena, Decoded, room);
    for (PathBlock *part = path.blocks.items; part < path.blocks.items + path.blocks.count;
         part++) {
        part->first = part->end = path.instructions.count;
        for (uint64_t at = part->block->address; part->end < room && is_in(part->block, at) &&
                                                 image_decode(image, at, &code[part->end]);)
            at += code[part->end++].zydis.length;
        path.instructions.count = part->end;
    }
    return path;
}

static void run_block(const Image *image, const CfgBlock *block, IntegerEmulator *emulator)
{
    Decoded instruction;
    EmulatedAccess ignored[MOST_ACCESSES];
    for (uint64_t at = block->address; is_in(block, at) && image_decode(image, at, &instruction);
         at += instruction.zydis.length)
        integer_emulator_step(emulator, &instruction, ignored);
}

IntegerEmulator *loop_entry_states(Arena *arena, const Image *image, const CfgFunction *function)
{
    const CfgBlock *blocks = function->blocks.items;
    IntegerEmulator *entries = ARENA_NEW(arena, IntegerEmulator, function->loops.count);
    Arena scratch = {0};
    IntegerEmulator **after = ARENA_NEW(&scratch, IntegerEmulator *, function->blocks.count);
    for (size_t loop = 0; loop < function->loops.count; loop++)
        for (uint32_t block = blocks[function->loops.items[loop].header].dominator;
             block != CFG_NONE && !after[block]; block = blocks[block].dominator)
            after[block] = ARENA_NEW(&scratch, IntegerEmulator, 1);

    IntegerEmulator start = integer_emulator_start();
    for (size_t i = 0; i < function->order.count; i++) {
        uint32_t number = function->order.items[i];
        const CfgBlock *block = &blocks[number];
        const IntegerEmulator *before =
            block->dominator == CFG_NONE ? &start : after[block->dominator];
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

/* Runs one iteration, and returns the difference that its last exit compared. */
static int64_t run_iteration(const LoopPath *path, IntegerEmulator *emulator)
{
    int64_t difference = 0;
    EmulatedAccess ignored[MOST_ACCESSES];
    for (const PathBlock *part = path->blocks.items; part < path->blocks.items + path->blocks.count;
         part++) {
        for (size_t i = part->first; i < part->end; i++)
            integer_emulator_step(emulator, &path->instructions.items[i], ignored);
        difference = part->may_leave ? emulator->difference : difference;
    }
    return difference;
}

/* A very short count is more often the first row of a triangle than the truth. */
double loop_path_trips(const LoopPath *path, IntegerEmulator entry)
{
    double first = (double)run_iteration(path, &entry),
           second = (double)run_iteration(path, &entry);
    double trips = first == second ? 0 : first / (first - second) + 1;
    double third = (double)run_iteration(path, &entry);
    return third - second == second - first && trips >= FEWEST_TRIPS && trips < MOST_TRIPS ? trips
                                                                                           : 0;
}
