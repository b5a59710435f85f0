/* Reads an instruction's dependencies from the operands that Zydis reports, hidden ones included.
 */
#include "pipeline/instruction.h"

#include <string.h>

static uint8_t register_name(ZydisRegister reg)
{
    switch (ZydisRegisterGetClass(reg)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        reg = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
        return REGISTER_INTEGER + ZydisRegisterGetId(reg);
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return REGISTER_VECTOR + ZydisRegisterGetId(reg);
    case ZYDIS_REGCLASS_X87:
    case ZYDIS_REGCLASS_MMX:
        return REGISTER_X87 + ZydisRegisterGetId(reg);
    default:
        return REGISTER_NONE;
    }
}

static void add_source(Instruction *instruction, uint8_t name)
{
    if (name != REGISTER_NONE && instruction->source_count < MAX_SOURCES &&
        !memchr(instruction->sources, name, instruction->source_count))
        instruction->sources[instruction->source_count++] = name;
}

static void add_result(Instruction *instruction, uint8_t name)
{
    if (instruction->result_count < MAX_RESULTS)
        instruction->results[instruction->result_count++] = name;
}

/* Byte and word results merge into their register, and so do those of scalar SSE arithmetic. */
static bool keeps_rest(const Instruction *instruction, const ZydisDecodedOperand *operand,
                       uint8_t name)
{
    if (name < REGISTER_VECTOR)
        return operand->size < 32;
    if (name >= REGISTER_X87 ||
        instruction->decoded.zydis.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
        return false;
    if (instruction->operation == OPERATION_SCALAR_MOVE)
        return instruction->decoded.operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
    return operand->size < 128 && instruction->operation != OPERATION_VECTOR_TRANSFER;
}

static void read_register(Instruction *instruction, const ZydisDecodedOperand *operand)
{
    uint8_t name = register_name(operand->reg.value);
    if (name == REGISTER_NONE)
        return;
    if (name == REGISTER_STACK_POINTER) {
        if (instruction->moves_stack && operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
            return;
        instruction->names_stack_pointer |= (operand->actions & ZYDIS_OPERAND_ACTION_READ) != 0;
    }
    instruction->is_vector |= name >= REGISTER_VECTOR;
    instruction->is_wide_vector |= operand->size > 128;
    bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    bool merges = writes && keeps_rest(instruction, operand, name);
    instruction->merges |= merges;
    if (merges ||
        operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE))
        add_source(instruction, name);
    if (writes)
        add_result(instruction, name);
}

static void read_memory(Instruction *instruction, const ZydisDecodedOperand *operand)
{
    MemoryOperand memory = {true, register_name(operand->mem.base),
                            register_name(operand->mem.index), operand->size / 8,
                            operand->mem.scale > 1};
    instruction->is_rip_relative |= operand->mem.base == ZYDIS_REGISTER_RIP;
    instruction->names_stack_pointer |= memory.base == REGISTER_STACK_POINTER &&
                                        operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
        add_source(instruction, memory.base);
        add_source(instruction, memory.index);
        return;
    }
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
        instruction->load = memory;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        instruction->store = memory;
}

static void read_flags(Instruction *instruction)
{
    enum {
        OTHERS = ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF |
                 ZYDIS_CPUFLAG_OF
    };
    const ZydisAccessedFlags *flags = instruction->decoded.zydis.cpu_flags;
    if (!flags)
        return;
    ZydisAccessedFlagsMask written =
        flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
    if (flags->tested & ZYDIS_CPUFLAG_CF)
        add_source(instruction, REGISTER_CARRY);
    if (flags->tested & OTHERS)
        add_source(instruction, REGISTER_FLAGS);
    if (written & ZYDIS_CPUFLAG_CF)
        add_result(instruction, REGISTER_CARRY);
    if (written & OTHERS)
        add_result(instruction, REGISTER_FLAGS);
}

static BranchKind branch_kind(const Instruction *instruction)
{
    bool direct = instruction->decoded.operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (instruction->operation == OPERATION_BRANCH)
        return BRANCH_CONDITIONAL;
    switch (instruction->decoded.zydis.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return direct ? BRANCH_JUMP : BRANCH_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return direct ? BRANCH_CALL : BRANCH_INDIRECT_CALL;
    case ZYDIS_MNEMONIC_RET:
        return BRANCH_RETURN;
    default:
        return BRANCH_NONE;
    }
}

static Repeat repeat_kind(const Instruction *instruction)
{
    ZydisInstructionAttributes prefixes =
        ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE;
    if (instruction->operation != OPERATION_STRING_STEP ||
        !(instruction->decoded.zydis.attributes & prefixes))
        return REPEAT_NONE;
    return instruction->store.present ? REPEAT_IN_CHUNKS : REPEAT_EACH_ELEMENT;
}

void instruction_decode(Instruction *instruction, Decoder *decoder, const uint8_t *code,
                        size_t length)
{
    *instruction = (Instruction){0};
    ZydisDecodedInstruction *zydis = &instruction->decoded.zydis;
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder->zydis, code, length, zydis,
                                           instruction->decoded.operands)) ||
        zydis->length != length) {
        *instruction = (Instruction){.operation = OPERATION_UNKNOWN};
        return;
    }
    instruction->operation =
        operation_of(&decoder->operations, zydis, instruction->decoded.operands);
    if (instruction->operation == OPERATION_NOP)
        return;

    ZydisInstructionCategory category = zydis->meta.category;
    instruction->moves_stack = category == ZYDIS_CATEGORY_PUSH || category == ZYDIS_CATEGORY_POP ||
                               category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_RET;
    for (int i = 0; i < zydis->operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->decoded.operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            read_register(instruction, operand);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            read_memory(instruction, operand);
        else
            instruction->has_immediate = true;
    }
    read_flags(instruction);
    instruction->branch = branch_kind(instruction);
    instruction->repeat = repeat_kind(instruction);
}
