/* The emulator gives the addresses of a few iterations. Their lines are put in the cache, and the
 * iterations go through the timing model, which is read once its window has filled. */
#include "flags/loop_cost.h"

#include "base/map.h"
#include "base/random.h"
#include "binary/block_features.h"

enum { FEWEST_ITERATIONS = 8, MOST_ITERATIONS = 96, INSTRUCTION_BUDGET = 1200, LINE_SIZE = 64 };
enum { FILLING_INSTRUCTIONS = 600, RECENT = 32, SCATTER_BYTES = 8192 };
static const uint64_t address_mask = (UINT64_C(1) << 46) - 1;

typedef struct {
    const LoopPath *path;
    size_t iterations, width; /* `width` is the number of accesses in one iteration */
    LIST(EmulatedAccess) accesses;
    size_t *counts; /* of each instruction's accesses */
    bool *scatters; /* whether each access of an iteration has no constant stride */
} LoopEmulation;

static LoopEmulation emulate_iterations(Arena *scratch, const LoopPath *path,
                                        IntegerEmulator emulator)
{
    size_t length = path->instructions.count, iterations = INSTRUCTION_BUDGET / length / 2 * 2;
    iterations = iterations < FEWEST_ITERATIONS ? FEWEST_ITERATIONS
                 : iterations > MOST_ITERATIONS ? MOST_ITERATIONS
                                                : iterations;
    LoopEmulation trace = {path, iterations, .counts = ARENA_NEW(scratch, size_t, length)};
    for (size_t i = 0; i < iterations * length; i++) {
        const Decoded *instruction = &path->instructions.items[i % length];
        EmulatedAccess made[MOST_ACCESSES];
        size_t count = integer_emulator_step(&emulator, instruction, made);
        trace.counts[i % length] = count;
        for (size_t j = 0; j < count; j++) {
            made[j].address = (made[j].address & address_mask) | (address_mask + 1);
            LIST_PUSH(scratch, &trace.accesses, made[j]);
        }
    }
    trace.width = trace.accesses.count / iterations;
    return trace;
}

static void find_scatters(Arena *scratch, LoopEmulation *trace, LoopCost *cost)
{
    trace->scatters = ARENA_NEW(scratch, bool, trace->width);
    for (size_t i = 0; i < trace->width; i++) {
        const EmulatedAccess *last =
            &trace->accesses.items[trace->accesses.count - trace->width + i];
        uint64_t a = last->address, b = (last - trace->width)->address;
        trace->scatters[i] = a - b != b - (last - 2 * trace->width)->address;
        cost->scattered += trace->scatters[i];
    }
}

/* Counts the loads of the last iteration that take only a part of their bytes from a recent store.
 */
static void count_forwarding_stalls(const LoopEmulation *trace, LoopCost *cost)
{
    const EmulatedAccess *first = trace->accesses.items, *end = first + trace->accesses.count;
    for (const EmulatedAccess *load = end - trace->width; load < end; load++)
        for (const EmulatedAccess *store = load;
             !load->is_store && store > first && load - store < RECENT;) {
            store--;
            if (!store->is_store || store->address >= load->address + load->size ||
                load->address >= store->address + store->size)
                continue;
            cost->forwarding_stalls += load->address < store->address ||
                                       load->address + load->size > store->address + store->size;
            break;
        }
}

/* Marks bytes of one line as touched, and returns how many of them were not. */
static int touch(Arena *scratch, Map *lines, uint64_t line, uint64_t bytes)
{
    size_t *touched = map_slot(scratch, lines, &line, sizeof line, 0);
    int fresh = __builtin_popcountll(bytes & ~*touched);
    *touched |= bytes;
    return fresh;
}

static void count_bytes(Arena *scratch, const LoopEmulation *trace, LoopCost *cost)
{
    Map touched[2] = {0}, lines = {0};
    for (size_t i = 0; i < trace->accesses.count; i++) {
        const EmulatedAccess *access = &trace->accesses.items[i];
        uint64_t line = access->address / LINE_SIZE, offset = access->address % LINE_SIZE;
        uint64_t bytes = access->size >= LINE_SIZE ? UINT64_MAX : (UINT64_C(1) << access->size) - 1;
        int fresh = touch(scratch, &touched[access->is_store], line, bytes << offset);
        if (offset + access->size > LINE_SIZE && offset > 0)
            fresh +=
                touch(scratch, &touched[access->is_store], line + 1, bytes >> (LINE_SIZE - offset));
        int fresh_line = touch(scratch, &lines, line, 1);
        if (i >= trace->accesses.count / 2) {
            *(access->is_store ? &cost->stored : &cost->loaded) += fresh;
            cost->lines += trace->scatters[i % trace->width] ? 0 : fresh_line;
        }
    }
    double counted = (double)trace->iterations / 2;
    cost->loaded /= counted;
    cost->stored /= counted;
    cost->lines /= counted;
}

/* How many lanes an instruction computes. A scalar one has 1, though it names a whole register. */
static unsigned lanes_of(const Decoded *instruction)
{
    unsigned lanes = 1;
    for (int i = 0; i < instruction->zydis.operand_count_visible; i++)
        if (instruction->operands[i].element_count > 0)
            lanes = instruction->operands[i].element_count;
    for (int i = 0; i < instruction->zydis.operand_count_visible; i++)
        if (instruction->operands[i].element_count == 1 &&
            instruction->operands[i].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
            return 1;
    return lanes;
}

static bool only_counts(const Decoded *instruction)
{
    ZydisMnemonic mnemonic = instruction->zydis.mnemonic;
    return mnemonic == ZYDIS_MNEMONIC_LEA || mnemonic == ZYDIS_MNEMONIC_INC ||
           mnemonic == ZYDIS_MNEMONIC_DEC ||
           ((mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB) &&
            instruction->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) ||
           mnemonic == ZYDIS_MNEMONIC_PXOR || mnemonic == ZYDIS_MNEMONIC_VPXOR ||
           mnemonic == ZYDIS_MNEMONIC_XORPS || mnemonic == ZYDIS_MNEMONIC_VXORPS;
}

static void count_instructions(const LoopPath *path, LoopCost *cost)
{
    for (size_t i = 0; i < path->instructions.count; i++) {
        const Decoded *instruction = &path->instructions.items[i];
        uint8_t features[FEATURE_COUNT];
        block_features_of(instruction, features);
        bool computes = features[FEATURE_ARITHMETIC] || features[FEATURE_FLOAT_ARITHMETIC];
        bool works = computes && !only_counts(instruction);
        bool moves = features[FEATURE_MEMORY] || features[FEATURE_FLOAT_MEMORY];
        cost->lanes += works ? lanes_of(instruction) : 0;
        cost->vector_instructions += (works || moves) && lanes_of(instruction) > 1;
        cost->calls += features[FEATURE_CALLS];
        cost->instructions++;
    }
    for (size_t i = 0; i < path->blocks.count; i++)
        cost->branches += path->blocks.items[i].chooses;
}

/* A call would upset the model's return stack, and it ends its block, so it is simply cut off. */
static BlockRun add_path_block(Arena *scratch, Simulator *simulator, const Image *image,
                               const LoopEmulation *trace, const PathBlock *part,
                               size_t *first_access)
{
    const Decoded *code = trace->path->instructions.items;
    size_t count = part->end - part->first;
    uint8_t *lengths = ARENA_NEW(scratch, uint8_t, count);
    LIST(BlockAccess) accesses = {0};
    size_t timed = 0, timed_accesses = 0;
    for (size_t i = 0; i < count; i++) {
        lengths[i] = code[part->first + i].zydis.length;
        for (size_t j = 0; j < trace->counts[part->first + i]; j++) {
            const EmulatedAccess *access = &trace->accesses.items[(*first_access)++];
            LIST_PUSH(scratch, &accesses,
                      (BlockAccess){(uint16_t)i, access->size, access->is_store});
        }
        if (code[part->first + i].zydis.meta.category != ZYDIS_CATEGORY_CALL) {
            timed = i + 1;
            timed_accesses = accesses.count;
        }
    }
    const Section *section = image_section(image, part->block->address);
    BlockShape shape = {part->block->address,
                        section->bytes + (part->block->address - section->address),
                        lengths,
                        timed,
                        accesses.items,
                        timed_accesses};
    return (BlockRun){timed > 0 ? simulator_add_block(simulator, &shape) : NULL, (uint32_t)timed,
                      (uint32_t)timed_accesses};
}

/* Accesses with no constant stride are confined to a small table, which stays in cache. */
static uint64_t cached_address(const LoopEmulation *trace, size_t access)
{
    uint64_t address = trace->accesses.items[access].address;
    if (!trace->scatters[access % trace->width])
        return address;
    return address_mask + 1 + random_next(&(Random){address}) % SCATTER_BYTES / 32 * 32;
}

static double count_cycles(Arena *scratch, Simulator *simulator, const Image *image,
                           const LoopEmulation *trace)
{
    const PathBlock *blocks = trace->path->blocks.items;
    size_t count = trace->path->blocks.count, *firsts = ARENA_NEW(scratch, size_t, count + 1);
    BlockRun *runs = ARENA_NEW(scratch, BlockRun, count);
    for (size_t i = 0; i < count; i++) {
        firsts[i + 1] = firsts[i];
        runs[i] = add_path_block(scratch, simulator, image, trace, &blocks[i], &firsts[i + 1]);
        runs[i].next = blocks[(i + 1) % count].block->address;
    }
    uint64_t *addresses = ARENA_NEW(scratch, uint64_t, trace->accesses.count);
    for (size_t i = 0; i < trace->accesses.count; i++)
        addresses[i] = cached_address(trace, i);
    size_t timed = trace->iterations / 2;
    size_t first_timed =
        trace->iterations + timed + FILLING_INSTRUCTIONS / trace->path->instructions.count;
    double start = 0;
    for (size_t iteration = 0; iteration < first_timed + timed; iteration++) {
        if (iteration == first_timed)
            start = simulator_cycles(simulator);
        for (size_t i = 0; i < count; i++) {
            runs[i].addresses =
                addresses + iteration % trace->iterations * trace->width + firsts[i];
            if (runs[i].block)
                (iteration < trace->iterations ? simulator_warm : simulator_run)(simulator,
                                                                                 &runs[i]);
        }
    }
    return (simulator_cycles(simulator) - start) / (double)timed;
}

LoopCost loop_cost(Arena *scratch, Simulator *simulator, const Image *image, const LoopPath *path,
                   IntegerEmulator entry)
{
    LoopCost cost = {0};
    LoopEmulation trace = emulate_iterations(scratch, path, entry);
    count_instructions(path, &cost);
    find_scatters(scratch, &trace, &cost);
    count_forwarding_stalls(&trace, &cost);
    count_bytes(scratch, &trace, &cost);
    cost.cycles = count_cycles(scratch, simulator, image, &trace);
    return cost;
}
