/* The copy keeps the block's fetch groups, so outcomes that were noted for the block still fit it.
 */
#include "pipeline/block_edit.h"

#include "pipeline/block.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Cpu *cpu;
    const Block *block;
    MicroOpList micro_ops;
} BlockEditor;

static void set_operation(const BlockEditor *editor, MicroOp *micro_op, Operation operation)
{
    micro_op->ports = port_choices(editor->cpu->timings[operation].ports);
    micro_op->latency = editor->cpu->timings[operation].latency;
    micro_op->divider = 0;
}

static void add_simple(BlockEditor *editor, uint16_t instruction, uint8_t source, uint8_t result)
{
    MicroOp micro_op = {MICRO_OP_COMPUTE,
                        .sources = {source, result == REGISTER_SINK ? REGISTER_NONE : result},
                        .results = {result, REGISTER_SINK, REGISTER_SINK, REGISTER_SINK},
                        .access = NO_ACCESS,
                        .instruction = instruction,
                        .account = &editor->block->accounts[instruction]};
    set_operation(editor, &micro_op, OPERATION_ALU);
    LIST_PUSH(editor->arena, &editor->micro_ops, micro_op);
}

static void forget_source(MicroOp *micro_op, uint8_t name)
{
    for (int i = 0; i < MAX_SOURCES; i++)
        micro_op->sources[i] = micro_op->sources[i] == name ? REGISTER_NONE : micro_op->sources[i];
}

static bool keep_in_register(MicroOp *micro_op)
{
    if (micro_op->kind == MICRO_OP_LOAD)
        micro_op->kind = MICRO_OP_RENAME;
    else if (micro_op->kind == MICRO_OP_LOAD_COMPUTE)
        micro_op->kind = MICRO_OP_COMPUTE;
    return micro_op->kind != MICRO_OP_STORE && micro_op->kind != MICRO_OP_STACK_SYNC;
}

static void guess_move(MicroOp *micro_op, bool moves)
{
    uint8_t result = micro_op->results[0];
    if (result == REGISTER_SINK || micro_op->kind == MICRO_OP_STACK_SYNC)
        return;
    forget_source(micro_op, REGISTER_CARRY);
    forget_source(micro_op, REGISTER_FLAGS);
    if (moves) {
        forget_source(micro_op, result);
    } else {
        micro_op->kind = MICRO_OP_RENAME;
        micro_op->sources[0] = result;
    }
}

/* Returns whether the micro-op stays. */
static bool edit_micro_op(const BlockEditor *editor, MicroOp *micro_op, EditKind kind)
{
    switch (kind) {
    case EDIT_DROP:
        return false;
    case EDIT_IN_REGISTER:
        return keep_in_register(micro_op);
    case EDIT_MULTIPLY:
        micro_op->rare &= ~RARE_OPERANDS;
        set_operation(editor, micro_op,
                      micro_op->writes_vector ? OPERATION_FLOAT_MULTIPLY : OPERATION_WIDE_MULTIPLY);
        micro_op->latency += micro_op->writes_vector ? 0 : 2; /* a shift and a correction */
        return micro_op->results[0] != REGISTER_SINK;
    case EDIT_UNCHAIN:
        forget_source(micro_op, micro_op->results[0]);
        return true;
    case EDIT_HASTEN:
        micro_op->latency /= 2;
        return true;
    case EDIT_NEVER_MOVE:
    case EDIT_ALWAYS_MOVE:
        guess_move(micro_op, kind == EDIT_ALWAYS_MOVE);
        return true;
    case EDIT_NARROW:
        micro_op->size = micro_op->kind == MICRO_OP_STORE ? micro_op->size : 1;
        return true;
    case EDIT_NORMAL:
        micro_op->rare &= ~RARE_OPERANDS;
        return true;
    case EDIT_GUARD:
        if (micro_op->kind == MICRO_OP_RENAME || micro_op->kind == MICRO_OP_COPY) {
            micro_op->kind = MICRO_OP_COMPUTE;
            set_operation(editor, micro_op, OPERATION_SELECT);
        }
        add_register_name(micro_op->sources, MAX_SOURCES, REGISTER_NONE, REGISTER_CONDITION);
        return true;
    default:
        return true;
    }
}

/* The newest micro-op is the branch, or the comparison that it is fused with. */
static void add_selects(BlockEditor *editor, uint16_t instruction, unsigned selected)
{
    MicroOp *branch = &editor->micro_ops.items[editor->micro_ops.count - 1];
    add_register_name(branch->results, MAX_RESULTS, REGISTER_SINK, REGISTER_CONDITION);
    for (; selected; selected &= selected - 1)
        add_simple(editor, instruction, REGISTER_CONDITION,
                   REGISTER_INTEGER + __builtin_ctz(selected));
}

static FetchGroup edit_group(BlockEditor *editor, const FetchGroup *old,
                             const InstructionEdit *edits)
{
    FetchGroup group = *old;
    EditKind last = edits[old->end_instruction - 1].kind;
    group.branch = last == EDIT_DROP || last == EDIT_SELECT ? BRANCH_NONE : old->branch;
    group.is_joined = old->branch && (!group.branch || last == EDIT_INVERT);
    group.is_inverted = last == EDIT_INVERT;
    group.first_micro_op = editor->micro_ops.count;
    group.first_repeated = group.first_micro_op + old->first_repeated - old->first_micro_op;
    uint32_t at = old->first_micro_op;
    for (uint16_t i = old->first_instruction; i < old->end_instruction; i++) {
        for (; at < old->end_micro_op && editor->block->micro_ops[at].instruction == i; at++) {
            MicroOp micro_op = editor->block->micro_ops[at];
            bool branches = at + 1 == old->end_micro_op && old->branch && last != EDIT_DROP;
            if (edit_micro_op(editor, &micro_op, edits[i].kind) || branches)
                LIST_PUSH(editor->arena, &editor->micro_ops, micro_op);
        }
        if (edits[i].kind == EDIT_SELECT)
            add_selects(editor, i, edits[i].selected);
        if (edits[i].kind == EDIT_MULTIPLY)
            group.microcode_stall = 0;
        for (int extra = 0; extra < edits[i].extra; extra++)
            add_simple(editor, i, REGISTER_NONE, REGISTER_SINK);
    }
    group.end_micro_op = editor->micro_ops.count;
    return group;
}

Block *block_edit(Arena *arena, const Cpu *cpu, const Block *block, const InstructionEdit *edits)
{
    size_t count = 1;
    while (block->groups[count - 1].end_instruction < block->instruction_count)
        count++;
    BlockEditor editor = {arena, cpu, block};
    Block *copy = ARENA_NEW(arena, Block, 1);
    *copy = *block;
    copy->groups = ARENA_NEW(arena, FetchGroup, count);
    for (size_t i = 0; i < count; i++)
        copy->groups[i] = edit_group(&editor, &block->groups[i], edits);
    copy->micro_ops = editor.micro_ops.items;
    return copy;
}
