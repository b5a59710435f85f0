#include "binary/register_values.h"

enum { LARGEST_COUNT = 1 << 16 };

/* -1 for any but an integer register. */
static int number_of(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
               ? (int)(whole - ZYDIS_REGISTER_RAX)
               : -1;
}

static KnownValue in_register(const RegisterValues *values, ZydisRegister name)
{
    int number = number_of(name);
    return number < 0 ? (KnownValue){0} : values->registers[number];
}

static KnownValue index_below(uint64_t count)
{
    return count <= LARGEST_COUNT ? (KnownValue){VALUE_INDEX, .count = (uint32_t)count}
                                  : (KnownValue){0};
}

bool operand_address(const Decoded *instruction, int operand, uint64_t *address)
{
    ZyanU64 result = 0;
    bool found = ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(
        &instruction->zydis, &instruction->operands[operand], instruction->address, &result));
    *address = result;
    return found;
}

/* With a fixed address in place of one that is relative to the instruction. */
static ZydisDecodedOperand place_of(const Decoded *instruction, int operand)
{
    ZydisDecodedOperand place = instruction->operands[operand];
    uint64_t address;
    if (place.type == ZYDIS_OPERAND_TYPE_MEMORY && operand_address(instruction, operand, &address))
        place.mem.disp.value = (int64_t)address;
    return place;
}

static bool is_same_memory(const ZydisDecodedOperand *a, const ZydisDecodedOperand *b)
{
    return a->type == b->type && a->mem.base == b->mem.base && a->mem.index == b->mem.index &&
           a->mem.scale == b->mem.scale && a->mem.disp.value == b->mem.disp.value;
}

/* Either register of the address may hold the table, or the displacement may. */
static KnownValue in_memory(const RegisterValues *values, const ZydisDecodedOperand *place)
{
    if (is_same_memory(place, &values->bounded))
        return index_below(values->bounded_count);
    const ZydisDecodedOperandMem *address = &place->mem;
    KnownValue table =
        address->base ? in_register(values, address->base) : (KnownValue){VALUE_CONSTANT};
    KnownValue index = in_register(values, address->index);
    if (address->index && table.kind != VALUE_CONSTANT && address->scale <= 1) {
        KnownValue other = table;
        table = index;
        index = other;
    }
    uint8_t size = (uint8_t)(place->size / 8);
    if (address->index && table.kind == VALUE_CONSTANT && (size == 4 || size == 8))
        return (KnownValue){VALUE_ENTRY, size, index.kind == VALUE_INDEX ? index.count : 0,
                            table.number + (uint64_t)address->disp.value};
    return (KnownValue){0};
}

KnownValue register_values_read(const RegisterValues *values, const Decoded *instruction,
                                int operand)
{
    ZydisDecodedOperand place = place_of(instruction, operand);
    if (place.type == ZYDIS_OPERAND_TYPE_REGISTER)
        return in_register(values, place.reg.value);
    if (place.type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return (KnownValue){VALUE_CONSTANT, .number = place.imm.value.u};
    return place.type == ZYDIS_OPERAND_TYPE_MEMORY ? in_memory(values, &place) : (KnownValue){0};
}

static KnownValue add(KnownValue a, KnownValue b)
{
    KnownValue entry = a.kind == VALUE_ENTRY ? a : b, constant = a.kind == VALUE_ENTRY ? b : a;
    entry.base += constant.number;
    return entry.kind == VALUE_ENTRY && constant.kind == VALUE_CONSTANT ? entry : (KnownValue){0};
}

static KnownValue load_address(const RegisterValues *values, const Decoded *instruction)
{
    const ZydisDecodedOperandMem *address = &instruction->operands[1].mem;
    KnownValue value = {VALUE_CONSTANT}, index = in_register(values, address->index);
    if (operand_address(instruction, 1, &value.number))
        return value;
    if (!address->base && !address->disp.value && index.kind == VALUE_INDEX)
        return index;
    return address->scale <= 1 && !address->disp.value
               ? add(in_register(values, address->base), index)
               : (KnownValue){0};
}

/* What the instruction leaves in its first operand. */
static KnownValue result_of(const RegisterValues *values, const Decoded *instruction)
{
    switch (instruction->zydis.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_CDQE:
        return register_values_read(values, instruction, 1);
    case ZYDIS_MNEMONIC_LEA:
        return load_address(values, instruction);
    case ZYDIS_MNEMONIC_ADD:
        return add(register_values_read(values, instruction, 0),
                   register_values_read(values, instruction, 1));
    case ZYDIS_MNEMONIC_AND:
        return instruction->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE
                   ? index_below(instruction->operands[1].imm.value.u + 1)
                   : (KnownValue){0};
    default:
        return (KnownValue){0};
    }
}

static void forget_after_call(RegisterValues *values)
{
    enum { KEPT = 1 << 3 | 1 << 4 | 1 << 5 | 0xf000 }; /* rbx, rsp, rbp and r12 to r15 */
    for (int i = 0; i < 16; i++)
        if (!(KEPT >> i & 1))
            values->registers[i] = (KnownValue){0};
    values->bounded.type = ZYDIS_OPERAND_TYPE_UNUSED;
}

void register_values_step(RegisterValues *values, const Decoded *instruction)
{
    const ZydisDecodedOperand *operands = instruction->operands;
    KnownValue result = result_of(values, instruction);
    for (int i = instruction->zydis.operand_count; i-- > 0;) {
        int number = operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                             operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE
                         ? number_of(operands[i].reg.value)
                         : -1;
        if (number >= 0)
            values->registers[number] = i == 0 ? result : (KnownValue){0};
    }
    const ZydisAccessedFlags *flags = instruction->zydis.cpu_flags;
    if (flags && (flags->modified | flags->set_0 | flags->undefined))
        values->compared.type = ZYDIS_OPERAND_TYPE_UNUSED;
    if (instruction->zydis.mnemonic == ZYDIS_MNEMONIC_CMP &&
        operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        uint64_t limit = operands[1].imm.value.u & (operands[0].size == 8 ? 0xff : UINT64_MAX);
        values->compared = place_of(instruction, 0);
        values->limit = limit < LARGEST_COUNT ? (uint32_t)limit : LARGEST_COUNT + 1;
    }
    if (instruction->zydis.meta.category == ZYDIS_CATEGORY_CALL)
        forget_after_call(values);
}

void register_values_branch(RegisterValues *values, const Decoded *jump, bool taken)
{
    ZydisMnemonic mnemonic = jump->zydis.mnemonic;
    bool at_most = mnemonic == (taken ? ZYDIS_MNEMONIC_JBE : ZYDIS_MNEMONIC_JNBE);
    if (!at_most && mnemonic != (taken ? ZYDIS_MNEMONIC_JB : ZYDIS_MNEMONIC_JNB))
        return;
    uint32_t count = values->limit + at_most;
    if (values->compared.type == ZYDIS_OPERAND_TYPE_MEMORY) {
        values->bounded = values->compared;
        values->bounded_count = count;
    } else if (values->compared.type == ZYDIS_OPERAND_TYPE_REGISTER) {
        int number = number_of(values->compared.reg.value);
        if (number >= 0)
            values->registers[number] = index_below(count);
    }
}
