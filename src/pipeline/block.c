/* Builds a block: translates each instruction, cuts the sequence into fetch groups, and works out
 * ahead of time what each fetch group costs the front end. */
#include "pipeline/instruction.h"

#include <string.h>

typedef struct {
    Decoder *decoder;
    uint32_t shift;
    LIST(FetchGroup) groups;
    bool is_open;     /* the last fetch group may take more instructions */
    uint32_t decoded; /* its instructions, with a fused pair as one */
    uint32_t complex; /* those of them with several micro-ops, which decode one a cycle */
    uint32_t fetched; /* its micro-ops that take room in the micro-op cache */
} BlockBuilder;

void decoder_init(Decoder *decoder, const Cpu *cpu)
{
    *decoder = (Decoder){.cpu = cpu};
    ZydisDecoderInit(&decoder->zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
}

void decoder_free(Decoder *decoder)
{
    arena_free(&decoder->scratch);
    arena_free(&decoder->arena);
}

static FetchGroup *last_group(const BlockBuilder *builder)
{
    return &builder->groups.items[builder->groups.count - 1];
}

/* Other blocks may share the window, so its ways are shared out as if all of it were as dense as
 * this fetch group. */
static void place_in_ways(FetchGroup *group, uint64_t micro_ops, const FetchTable *table)
{
    enum { WINDOW_SIZE = 1 << WINDOW_BITS };
    uint64_t bytes = later(group->end_address - group->address, 1);
    uint64_t start = group->address % WINDOW_SIZE, end = earlier(start + bytes, WINDOW_SIZE);
    uint64_t divisor = bytes * table->micro_ops_per_way;
    group->first_way = earlier(start * micro_ops / divisor, table->ways_per_window - 1);
    group->end_way = earlier((end * micro_ops + divisor - 1) / divisor, table->ways_per_window);
}

static void close_group(BlockBuilder *builder)
{
    if (!builder->is_open)
        return;
    builder->is_open = false;
    const FetchTable *table = &builder->decoder->cpu->fetch;
    FetchGroup *group = last_group(builder);
    uint64_t bytes = group->end_address - group->address;
    uint64_t ticks = later(bytes * TICKS_PER_CYCLE / table->decode_bytes,
                           builder->decoded * TICKS_PER_CYCLE / table->decode_width);
    ticks = later(ticks, builder->complex * TICKS_PER_CYCLE);
    group->decode_ticks = later(ticks / (group->end_micro_op - group->first_micro_op),
                                TICKS_PER_CYCLE / table->cached_width);
    place_in_ways(group, builder->fetched, table);
}

static LineOfCode *find_line(Decoder *decoder, uint64_t address, uint64_t shift)
{
    uint64_t line = address >> LINE_BITS | shift << (64 - LINE_BITS);
    size_t index = *map_slot(&decoder->arena, &decoder->line_indexes, &line, sizeof line,
                             decoder->lines.count);
    if (index == decoder->lines.count)
        LIST_PUSH(&decoder->arena, &decoder->lines, ARENA_NEW(&decoder->arena, LineOfCode, 1));
    return decoder->lines.items[index];
}

static uint32_t count_ways(const LineOfCode *line, uint32_t start, const FetchTable *table)
{
    uint32_t ways = 0, room = 0;
    for (uint32_t byte = start; byte < start + (1 << WINDOW_BITS); byte++) {
        if (line->micro_ops[byte] > room) {
            ways++;
            room = table->micro_ops_per_way;
        }
        room = line->way_ends >> byte & 1 ? 0 : room - line->micro_ops[byte];
    }
    return ways;
}

/* `address` is that of the instruction, or of the one that it is fused with. */
static void note_in_line(BlockBuilder *builder, const Instruction *instruction, uint64_t address,
                         uint32_t micro_ops)
{
    const FetchTable *table = &builder->decoder->cpu->fetch;
    LineOfCode *line = last_group(builder)->line;
    uint64_t end = instruction->decoded.address + instruction->decoded.zydis.length;
    uint32_t byte = address % LINE_SIZE;
    line->micro_ops[byte] =
        later(line->micro_ops[byte], earlier(micro_ops, table->micro_ops_per_way));
    line->way_ends |= (uint64_t)(instruction->branch > BRANCH_CONDITIONAL) << byte;
    line->is_uncacheable |=
        table->rejects_dense_lines &&
        count_ways(line, byte >> WINDOW_BITS << WINDOW_BITS, table) > table->ways_per_window;
    line->is_uncacheable |=
        table->has_jump_erratum && instruction->branch && (address ^ end) >> WINDOW_BITS;
}

static void open_group(BlockBuilder *builder, const Instruction *instruction)
{
    close_group(builder);
    FetchGroup group = {
        .address = instruction->decoded.address,
        .line = find_line(builder->decoder, instruction->decoded.address, builder->shift),
        .first_instruction = instruction->index,
        .first_micro_op = builder->decoder->micro_ops.count,
    };
    LIST_PUSH(&builder->decoder->scratch, &builder->groups, group);
    builder->is_open = true;
    builder->decoded = builder->complex = builder->fetched = 0;
}

/* A 16-bit immediate changes the instruction's length, which the predecoder finds out late. */
static bool has_length_prefix(const ZydisDecodedInstruction *instruction)
{
    return instruction->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE &&
           instruction->raw.imm[0].size == 16 && instruction->mnemonic != ZYDIS_MNEMONIC_MOV;
}

static void translate(BlockBuilder *builder, const Instruction *instruction,
                      const BlockShape *shape)
{
    if (!builder->is_open || instruction->repeat ||
        (instruction->decoded.address ^ last_group(builder)->address) >> WINDOW_BITS)
        open_group(builder, instruction);
    const Cpu *cpu = builder->decoder->cpu;
    const MicroOpList *micro_ops = &builder->decoder->micro_ops;
    size_t first = micro_ops->count;
    instruction_translate(instruction, builder->decoder, shape->accesses);
    size_t count = micro_ops->count - first - (micro_ops->items[first].kind == MICRO_OP_STACK_SYNC);

    FetchGroup *group = last_group(builder);
    note_in_line(builder, instruction, instruction->decoded.address,
                 count > MICROCODE_THRESHOLD ? cpu->fetch.micro_ops_per_way : count);
    builder->decoded++;
    builder->complex += count > 1;
    builder->fetched += earlier(count, cpu->fetch.micro_ops_per_way);
    if (count > MICROCODE_THRESHOLD && instruction->operation != OPERATION_GATHER)
        group->microcode_stall += cpu->fetch.microcode_switch;
    if (has_length_prefix(&instruction->decoded.zydis))
        group->decode_stall += cpu->fetch.length_prefix_stall;
    if (instruction->repeat) {
        group->repeat = instruction->repeat;
        group->first_repeated = first + cpu->timings[OPERATION_STRING_START].micro_ops;
        group->element_size = instruction->decoded.zydis.operand_width / 8;
    }
}

static void extend_group(BlockBuilder *builder, const Instruction *instruction, size_t length)
{
    FetchGroup *group = last_group(builder);
    group->end_address = instruction->decoded.address + length;
    group->end_instruction = instruction->index + 1;
    group->end_micro_op = builder->decoder->micro_ops.count;
    group->branch = instruction->branch;
    if (instruction->branch || instruction->repeat)
        close_group(builder);
}

static void add_instructions(BlockBuilder *builder, const BlockShape *shape, bool *unknown)
{
    Instruction pair[2];
    size_t offset = 0, access = 0;
    for (size_t i = 0; i < shape->instruction_count; offset += shape->lengths[i++]) {
        Instruction *instruction = &pair[i % 2];
        instruction_decode(instruction, builder->decoder, shape->code + offset, shape->lengths[i]);
        instruction->decoded.address = shape->address + offset;
        instruction->index = i;
        instruction->first_access = access;
        while (access < shape->access_count && shape->accesses[access].instruction <= i)
            access++;
        instruction->end_access = access;
        unknown[i] = instruction->operation == OPERATION_UNKNOWN;

        if (!builder->is_open || !instruction_fuse(&pair[!(i % 2)], instruction, builder->decoder))
            translate(builder, instruction, shape);
        else
            note_in_line(builder, instruction, pair[!(i % 2)].decoded.address, 1);
        extend_group(builder, instruction, shape->lengths[i]);
    }
    close_group(builder);
}

static void *keep(Arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

static void list_accesses(Arena *arena, Block *block, size_t micro_op_count, size_t at_most)
{
    block->accesses = ARENA_NEW(arena, uint16_t, at_most);
    for (size_t i = 0; i < micro_op_count; i++)
        if (block->micro_ops[i].access != NO_ACCESS)
            block->accesses[block->access_count++] = block->micro_ops[i].access;
}

/* No micro-op writes both kinds of register. */
static void mark_written_registers(MicroOp *micro_op)
{
    for (int i = 0; i < MAX_RESULTS; i++) {
        uint8_t name = micro_op->results[i];
        if (name < REGISTER_INTEGER || name >= REGISTER_VECTOR + 16)
            continue;
        micro_op->writes_vector = name >= REGISTER_VECTOR;
        micro_op->shared_bits_written |= EACH_VALUE << (name - REGISTER_INTEGER) % 16;
    }
}

Block *block_build(Arena *arena, Decoder *decoder, const BlockShape *shape)
{
    assert(shape->instruction_count < UINT16_MAX && shape->access_count < NO_ACCESS);
    assert(shape->shift < LINE_SIZE);
    arena_reset(&decoder->scratch);
    decoder->micro_ops = (MicroOpList){0};
    decoder->stack_synced = false;

    BlockBuilder builder = {decoder, shape->shift};
    bool *unknown = ARENA_NEW(arena, bool, shape->instruction_count);
    add_instructions(&builder, shape, unknown);

    const MicroOpList *micro_ops = &decoder->micro_ops;
    Block *block = ARENA_NEW(arena, Block, 1);
    block->accounts = ARENA_NEW(arena, SlotAccount, shape->instruction_count);
    for (size_t i = 0; i < micro_ops->count; i++) {
        mark_written_registers(&micro_ops->items[i]);
        micro_ops->items[i].account = &block->accounts[micro_ops->items[i].instruction];
    }
    block->unknown = unknown;
    block->shift = shape->shift;
    block->instruction_count = shape->instruction_count;
    block->groups = keep(arena, builder.groups.items, builder.groups.count, sizeof(FetchGroup));
    for (size_t i = builder.groups.count; i-- > 0;)
        block->first_branch = block->groups[i].branch ? &block->groups[i] : block->first_branch;
    block->micro_ops = keep(arena, micro_ops->items, micro_ops->count, sizeof(MicroOp));
    list_accesses(arena, block, micro_ops->count, shape->access_count);
    block->exits = ARENA_NEW(arena, uint64_t, shape->instruction_count);
    return block;
}
