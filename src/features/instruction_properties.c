/* Values are followed through registers and stack slots in one pass over the blocks, without
 * merging them where paths join. A second pass lets a loop see the values of its previous
 * iteration. That is rough, but these are only inputs to a network. */
#include "features/instruction_properties.h"

enum { SLOTS = 128, MOST_CHAINED_LOADS = 3, PASSES = 2 };

/* Where a value came from. */
typedef struct {
    const Op *producer, *load;
    uint8_t depth; /* the length of its chain of dependent loads */
    bool is_element, is_pair, is_byte, is_float, is_result, is_mixed, is_sum, has_constant;
} ValueOrigin;

typedef struct {
    const CodeFunction *function;
    bool has_frame;
    ValueOrigin registers[REGISTERS], slots[SLOTS];
} DataFlowPass;

#define WHEN(holds, property) ((uint64_t)(bool)(holds) << PROPERTY_##property)

static bool is_float(const Op *op)
{
    return (op->operation >= OPERATION_FLOAT_ADD && op->operation <= OPERATION_MULTIPLY_ADD) ||
           (op->operation >= OPERATION_DIVIDE_SINGLE && op->operation <= OPERATION_ROOT_DOUBLE) ||
           op->operation >= OPERATION_X87_ADD ||
           (op->operation == OPERATION_VECTOR_TRANSFER && op->leaves_flags);
}

static bool mixes_bits(const Op *op)
{
    return op->operation == OPERATION_SHIFT || op->operation == OPERATION_SHIFT_BY_CL ||
           (op->category == ZYDIS_CATEGORY_LOGICAL && !op->clears &&
            (op->mnemonic != ZYDIS_MNEMONIC_TEST || op->operands[1].kind == OPERAND_NUMBER));
}

static uint64_t of_operation(const Op *op)
{
    Operation is = op->operation;
    return WHEN(is_float(op), FLOAT) | WHEN(mixes_bits(op), BITS) |
           WHEN(op->category == ZYDIS_CATEGORY_RET, RETURN) |
           WHEN(op->category == ZYDIS_CATEGORY_PUSH || op->category == ZYDIS_CATEGORY_POP,
                PUSH_POP) |
           WHEN(is == OPERATION_SELECT || is == OPERATION_TWO_FLAG_SELECT, SELECT) |
           WHEN(is == OPERATION_MULTIPLY || is == OPERATION_WIDE_MULTIPLY, MULTIPLY) |
           WHEN(op_divides(op), DIVIDE) | WHEN(op->is_packed, PACKED) |
           WHEN(is == OPERATION_CONVERT || is == OPERATION_INTEGER_CONVERT, CONVERT) |
           WHEN(op->is_repeated, STRING);
}

static uint64_t of_branch(const DataFlowPass *flow, const CodeBlock *block)
{
    const CodeFunction *function = flow->function;
    ValueOrigin tested = flow->registers[FLAGS];
    uint32_t loop = block->cfg->loop, successors[] = {block->next, block->target};
    uint64_t set =
        WHEN(true, BRANCH) | WHEN(tested.depth > 0, BRANCH_ON_DATA) |
        WHEN(tested.depth > 1, BRANCH_ON_FAR) | WHEN(tested.is_element, BRANCH_ON_ELEMENT) |
        WHEN(tested.is_pair, BRANCH_ON_PAIR) | WHEN(tested.is_byte, BRANCH_ON_BYTE) |
        WHEN(tested.is_float, BRANCH_ON_FLOAT) | WHEN(tested.is_result, BRANCH_ON_CALL) |
        WHEN(tested.is_mixed, BRANCH_ON_BITS) | WHEN(tested.has_constant, BRANCH_ON_CONSTANT) |
        WHEN((block->last->condition & ~1) != IF_EQUAL, BRANCH_ON_ORDER) |
        WHEN((uint64_t)block->last->number >> 63, BRANCH_BACK);
    for (size_t i = 0; i < COUNT_OF(successors); i++)
        if (successors[i] != CFG_NONE)
            set |= WHEN(function->blocks[successors[i]].is_rare, BRANCH_TO_RARE) |
                   WHEN(loop != CFG_NONE && !cfg_loop_holds(function->cfg, loop, successors[i]),
                        BRANCH_EXITS);
    return set;
}

static uint64_t of_ending(const DataFlowPass *flow, const CodeBlock *block)
{
    const CallEdge *call = block->call;
    if (call)
        return WHEN(true, CALL) | WHEN(call->function != CFG_NONE, CALL_IN_FILE) |
               WHEN(call->function == CFG_NONE && !call->name, INDIRECT) |
               WHEN(block->library && block->library->kind != LIBRARY_UNKNOWN, CALL_LIBRARY) |
               WHEN(block->library && block->library->kind == LIBRARY_ALLOCATES, CALL_ALLOCATES);
    if (block->last->category == ZYDIS_CATEGORY_COND_BR)
        return of_branch(flow, block);
    return WHEN(block->last->category == ZYDIS_CATEGORY_UNCOND_BR, JUMP) |
           WHEN(block->has_table, TABLE_JUMP) | WHEN(block->has_table, INDIRECT);
}

static void absorb(ValueOrigin *value, ValueOrigin input, InstructionProperties *properties)
{
    value->load = input.depth > value->depth ? input.load : value->load;
    value->depth = input.depth > value->depth ? input.depth : value->depth;
    value->is_pair |= input.is_pair || (value->is_element && input.is_element);
    value->is_element |= input.is_element;
    value->is_byte |= input.is_byte;
    value->is_result |= input.is_result;
    value->is_mixed |= input.is_mixed;
    value->is_sum |= input.is_sum;
    if (input.producer)
        properties->inputs[properties->inputs[0] != NULL] = input.producer;
}

/* Returns the origin of the value at the instruction's memory operand. */
static ValueOrigin follow_access(const DataFlowPass *flow, const Op *op,
                                 InstructionProperties *properties)
{
    ValueOrigin address = {0}, index = flow->registers[op->index];
    absorb(&address, flow->registers[op->base], properties);
    absorb(&address, index, properties);
    if (!op->loads && !op->stores) {
        address.is_sum |= op->index != NO_REGISTER;
        return address;
    }
    bool is_indexed = op->index != NO_REGISTER || address.is_sum;
    properties->set |=
        WHEN(op->loads, LOADS) | WHEN(op->stores, STORES) | WHEN(is_indexed, INDEXED) |
        WHEN(op->size == 1, BYTE_ACCESS) | WHEN(op->is_absolute, GLOBAL) |
        WHEN(address.depth > 0, FAR) | WHEN(address.depth > 1, FARTHER) |
        WHEN(is_indexed && address.is_element, INDEX_LOADED) |
        WHEN(is_indexed && address.is_mixed, INDEX_MIXED) | WHEN(address.load == op, CHASES);
    return (ValueOrigin){.load = op,
                         .depth = (uint8_t)(address.depth + (address.depth < MOST_CHAINED_LOADS)),
                         .is_element = is_indexed,
                         .is_byte = op->size == 1};
}

/* A sum of two values, or a pointer that a loop steps. Unoptimized code also adds constants to
 * reach fields, but only in registers. */
static bool makes_index(const DataFlowPass *flow, const Op *op,
                        const InstructionProperties *properties)
{
    if (op->mnemonic != ZYDIS_MNEMONIC_ADD && op->mnemonic != ZYDIS_MNEMONIC_SUB)
        return false;
    return op->operands[1].kind != OPERAND_NUMBER ||
           (properties->set & WHEN(true, IN_LOOP) && (op->stores || !flow->has_frame));
}

static void follow(DataFlowPass *flow, const Op *op, InstructionProperties *properties)
{
    ValueOrigin value = {op};
    for (uint64_t reads = op->reads & ~REGISTER_BIT(RSP); reads; reads &= reads - 1)
        absorb(&value, flow->registers[__builtin_ctzll(reads)], properties);
    bool is_local =
        (op->base == RSP || (op->base == RBP && flow->has_frame)) && op->index == NO_REGISTER;
    bool is_implied = op->operation == OPERATION_JUMP || properties->set & WHEN(true, PUSH_POP);
    ValueOrigin *slot = &flow->slots[(uint64_t)op->displacement / 4 % SLOTS];
    if (!is_local) {
        ValueOrigin loaded = follow_access(flow, op, properties);
        absorb(&value, op->loads || !op->stores ? loaded : (ValueOrigin){0}, properties);
    } else if (!is_implied) {
        properties->set |= WHEN(op->loads, STACK_LOAD) | WHEN(op->stores, STACK_STORE);
        absorb(&value, op->loads ? *slot : (ValueOrigin){0}, properties);
    }
    value.is_float = is_float(op);
    value.is_mixed |= mixes_bits(op) && op->mnemonic != ZYDIS_MNEMONIC_SHL;
    value.has_constant =
        op->operands[1].kind == OPERAND_NUMBER || op->mnemonic == ZYDIS_MNEMONIC_TEST;
    value.is_sum |= makes_index(flow, op, properties);
    if (is_local && !is_implied && op->stores)
        *slot = value;
    for (uint64_t writes = op->writes & ~REGISTER_BIT(NO_REGISTER); writes; writes &= writes - 1)
        flow->registers[__builtin_ctzll(writes)] = value;
}

static void follow_block(DataFlowPass *flow, const CodeBlock *block,
                         InstructionProperties *properties)
{
    uint32_t loop = block->cfg->loop;
    uint64_t shared = WHEN(loop != CFG_NONE, IN_LOOP) | WHEN(block->is_rare, RARE) |
                      WHEN(loop != CFG_NONE && !flow->function->holds_loops[loop], IN_INNERMOST);
    for (uint32_t i = 0; i < block->count; i++) {
        const Op *op = &block->ops[i];
        properties[i] = (InstructionProperties){shared | of_operation(op)};
        properties[i].set |= op == block->last ? of_ending(flow, block) : 0;
        follow(flow, op, &properties[i]);
    }
    if (block->call)
        flow->registers[RAX] = flow->registers[XMM0] =
            (ValueOrigin){block->last, .is_result = true};
}

static bool has_frame(const CodeBlock *entry)
{
    for (const Op *op = entry->ops; op < entry->ops + entry->count; op++)
        if (op_is_copy(op) && op->reads == REGISTER_BIT(RSP) && op->writes == REGISTER_BIT(RBP))
            return true;
    return false;
}

InstructionProperties **instruction_properties_find(Arena *arena, const CodeFunction *function)
{
    const CfgFunction *cfg = function->cfg;
    InstructionProperties **blocks = ARENA_NEW(arena, InstructionProperties *, cfg->blocks.count);
    for (size_t i = 0; i < cfg->blocks.count; i++)
        blocks[i] = ARENA_NEW(arena, InstructionProperties, function->blocks[i].count);
    DataFlowPass flow = {function, has_frame(function->blocks)};
    for (int pass = 0; pass < PASSES; pass++)
        for (size_t i = 0; i < cfg->order.count; i++) {
            const CodeBlock *block = &function->blocks[cfg->order.items[i]];
            if (pass == 0 || block->cfg->loop != CFG_NONE)
                follow_block(&flow, block, blocks[cfg->order.items[i]]);
        }
    return blocks;
}
