#include "isa/x86/op.h"

static uint8_t number_of(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return (uint8_t)(whole - ZYDIS_REGISTER_RAX);
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return (uint8_t)(XMM0 + ZydisRegisterGetId(name));
    case ZYDIS_REGCLASS_X87:
        return X87;
    default:
        return name == ZYDIS_REGISTER_RFLAGS ? FLAGS : NO_REGISTER;
    }
}

static Operand add_register(Op *op, const ZydisDecodedOperand *operand)
{
    ZydisRegister name = operand->reg.value;
    uint8_t number = number_of(name);
    bool moves_stack = number == RSP && operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    uint64_t bit = number == NO_REGISTER || moves_stack ? 0 : REGISTER_BIT(number);
    if (operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE))
        op->reads |= bit;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        op->writes |= bit;
    return (Operand){OPERAND_REGISTER, number, (uint8_t)(operand->size / 8),
                     name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH};
}

/* Only a named operand is taken. The stack's and a string's are left to the instruction. */
static Operand add_memory(Op *op, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
        return (Operand){OPERAND_NONE};
    op->base = number_of(memory->base);
    op->index = number_of(memory->index);
    op->scale = memory->scale;
    op->displacement = memory->disp.value;
    if (memory->base == ZYDIS_REGISTER_RIP)
        op->displacement += (int64_t)(op->address + op->length);
    op->is_absolute = op->base == NO_REGISTER && memory->segment != ZYDIS_REGISTER_FS;
    op->size = (uint8_t)(operand->size > 512 ? 64 : operand->size < 8 ? 1 : operand->size / 8);
    if (memory->type != ZYDIS_MEMOP_TYPE_AGEN) {
        op->loads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
        op->stores = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    }
    return (Operand){OPERAND_MEMORY, NO_REGISTER, op->size};
}

static bool is_zero_idiom(const Op *op)
{
    const Operand *last = &op->operands[op->visible_operands == 3 ? 1 : 0];
    if (last[0].kind != OPERAND_REGISTER || last[1].kind != OPERAND_REGISTER ||
        last[0].number != last[1].number || last[0].is_high != last[1].is_high)
        return false;
    switch (op->mnemonic) {
    case ZYDIS_MNEMONIC_XOR:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_PXOR:
    case ZYDIS_MNEMONIC_XORPS:
    case ZYDIS_MNEMONIC_XORPD:
    case ZYDIS_MNEMONIC_VPXOR:
    case ZYDIS_MNEMONIC_VXORPS:
    case ZYDIS_MNEMONIC_VXORPD:
        return true;
    default:
        return false;
    }
}

/* Compilers move and mask one number with instructions for whole registers. */
static bool is_packed(const Op *op, const Decoded *instruction)
{
    if (op->operation == OPERATION_VECTOR_MOVE)
        return op->loads || op->stores;
    return (op->operation == OPERATION_FLOAT_ADD || op->operation == OPERATION_FLOAT_MULTIPLY ||
            op->operation == OPERATION_MULTIPLY_ADD || op->operation == OPERATION_VECTOR_MULTIPLY ||
            op->operation == OPERATION_VECTOR_SHIFT) &&
           instruction->operands[op->visible_operands - 1].element_count > 1;
}

Op op_make(OperationIndex *operations, const Decoded *instruction)
{
    const ZydisDecodedInstruction *zydis = &instruction->zydis;
    Op op = {instruction->address,
             .mnemonic = (uint16_t)zydis->mnemonic,
             .category = (uint8_t)zydis->meta.category,
             .operation = (uint8_t)operation_of(operations, zydis, instruction->operands),
             .length = zydis->length,
             .condition = zydis->opcode % 16,
             .visible_operands = zydis->operand_count_visible,
             .base = NO_REGISTER,
             .index = NO_REGISTER,
             .is_repeated = zydis->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE |
                                                 ZYDIS_ATTRIB_HAS_REPNE)};
    for (size_t i = 0; i < zydis->operand_count && op.operation != OPERATION_NOP; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        Operand made = {OPERAND_NUMBER, NO_REGISTER, 8};
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            made = add_register(&op, operand);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            made = add_memory(&op, operand);
        else
            op.number = operand->imm.value.s;
        if (i < COUNT_OF(op.operands))
            op.operands[i] = made;
    }
    if (op.operation == OPERATION_STRING_STEP)
        op.size = (uint8_t)(zydis->operand_width / 8);
    op.prefixes =
        (uint8_t)((zydis->attributes & ZYDIS_ATTRIB_HAS_LOCK ? 1 : 0) + 2 * op.is_repeated +
                  (zydis->attributes & ZYDIS_ATTRIB_HAS_SEGMENT ? 4 : 0));
    op.leaves_flags = op.writes & REGISTER_BIT(FLAGS);
    if (!zydis->cpu_flags || !zydis->cpu_flags->tested)
        op.reads &= ~REGISTER_BIT(FLAGS);
    op.clears = is_zero_idiom(&op);
    op.reads = op.clears ? 0 : op.reads;
    op.is_packed = is_packed(&op, instruction);
    return op;
}

bool op_is_copy(const Op *op)
{
    return op->operation == OPERATION_MOVE || op->operation == OPERATION_VECTOR_MOVE ||
           op->operation == OPERATION_SCALAR_MOVE || op->mnemonic == ZYDIS_MNEMONIC_CDQE ||
           op->mnemonic == ZYDIS_MNEMONIC_MOVD || op->mnemonic == ZYDIS_MNEMONIC_MOVQ ||
           op->mnemonic == ZYDIS_MNEMONIC_VMOVD || op->mnemonic == ZYDIS_MNEMONIC_VMOVQ;
}

bool op_divides(const Op *op)
{
    switch (op->operation) {
    case OPERATION_DIVIDE_32:
    case OPERATION_DIVIDE_64:
    case OPERATION_SIGNED_DIVIDE_64:
    case OPERATION_DIVIDE_SINGLE:
    case OPERATION_DIVIDE_DOUBLE:
    case OPERATION_ROOT_DOUBLE:
        return true;
    default:
        return false;
    }
}

bool op_takes_root(const Op *op)
{
    return op->operation == OPERATION_ROOT_DOUBLE || op->mnemonic == ZYDIS_MNEMONIC_SQRTSS ||
           op->mnemonic == ZYDIS_MNEMONIC_SQRTPS || op->mnemonic == ZYDIS_MNEMONIC_VSQRTSS ||
           op->mnemonic == ZYDIS_MNEMONIC_VSQRTPS;
}
