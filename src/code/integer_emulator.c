#include "code/integer_emulator.h"

#include "base/random.h"

enum { STACK_POINTER = 4, STACK_REACH = 1 << 20 };

/* A multiple of a cache line, and far from zero also when it is cut to 32 bits. */
static uint64_t unknown(uint64_t seed)
{
    return (random_next(&(Random){seed}) & ~UINT64_C(0x8000003f)) | 0x40000000;
}

IntegerEmulator integer_emulator_start(void)
{
    IntegerEmulator emulator = {0};
    for (size_t i = 0; i < COUNT_OF(emulator.registers); i++)
        emulator.registers[i] = unknown(i);
    return emulator;
}

/* The number of a general register, or -1. Zydis lists them by width, the widest last. */
static int number_of(ZydisRegister name)
{
    if (name == ZYDIS_REGISTER_NONE || name > ZYDIS_REGISTER_R15)
        return -1;
    if (name >= ZYDIS_REGISTER_RAX)
        return (int)(name - ZYDIS_REGISTER_RAX);
    if (name >= ZYDIS_REGISTER_EAX && name <= ZYDIS_REGISTER_R15D)
        return (int)(name - ZYDIS_REGISTER_EAX);
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole <= ZYDIS_REGISTER_R15 ? (int)(whole - ZYDIS_REGISTER_RAX) : -1;
}

static uint64_t register_value(const IntegerEmulator *emulator, ZydisRegister name)
{
    int number = number_of(name);
    return number < 0 ? 0 : emulator->registers[number];
}

static uint64_t address_of(const IntegerEmulator *emulator, const Decoded *instruction,
                           const ZydisDecodedOperandMem *memory)
{
    uint64_t base = memory->base == ZYDIS_REGISTER_RIP
                        ? instruction->address + instruction->zydis.length
                        : register_value(emulator, memory->base);
    return base + register_value(emulator, memory->index) * memory->scale +
           (uint64_t)memory->disp.value;
}

static uint64_t extend(uint64_t value, unsigned bits)
{
    return bits == 0 || bits >= 64 ? value
                                   : (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits));
}

static uint64_t load(const IntegerEmulator *emulator, uint64_t address)
{
    for (size_t i = 0; i < EMULATED_STACK_SLOTS; i++)
        if (emulator->slots[i].address == address)
            return emulator->slots[i].value;
    return unknown(address);
}

static void store(IntegerEmulator *emulator, uint64_t address, uint64_t value)
{
    if (address - emulator->registers[STACK_POINTER] + STACK_REACH / 2 >= STACK_REACH)
        return;
    size_t slot = 0;
    while (slot < EMULATED_STACK_SLOTS && emulator->slots[slot].address != address)
        slot++;
    slot = slot < EMULATED_STACK_SLOTS ? slot : emulator->stores++ % EMULATED_STACK_SLOTS;
    emulator->slots[slot].address = address;
    emulator->slots[slot].value = value;
}

/* Narrow values are kept whole and taken as signed, so that an unknown stays one. */
static uint64_t read_operand(const IntegerEmulator *emulator, const Decoded *instruction, int index)
{
    const ZydisDecodedOperand *operand = &instruction->operands[index];
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return operand->imm.value.u;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        uint64_t address = address_of(emulator, instruction, &operand->mem);
        return operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? address : load(emulator, address);
    }
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && number_of(operand->reg.value) >= 0
               ? register_value(emulator, operand->reg.value)
               : unknown(instruction->address);
}

static void write_operand(IntegerEmulator *emulator, const Decoded *instruction, int index,
                          uint64_t value)
{
    const ZydisDecodedOperand *operand = &instruction->operands[index];
    value = operand->size == 32 ? extend(value, 32) : value;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        store(emulator, address_of(emulator, instruction, &operand->mem), value);
    else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && number_of(operand->reg.value) >= 0)
        emulator->registers[number_of(operand->reg.value)] = value;
}

static bool names_one_register(const Decoded *instruction)
{
    const ZydisDecodedOperand *operands = instruction->operands;
    return operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operands[0].reg.value == operands[1].reg.value;
}

/* Sets `*result` if the instruction is one that keeps a linear value linear. */
static bool compute(const Decoded *instruction, uint64_t a, uint64_t b, uint64_t c,
                    uint64_t *result)
{
    int operands = instruction->zydis.operand_count_visible;
    switch (instruction->zydis.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_CDQE:
    case ZYDIS_MNEMONIC_LEA:
        *result = b;
        return true;
    case ZYDIS_MNEMONIC_ADD:
        *result = a + b;
        return true;
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_CMP:
        *result = a - b;
        return true;
    case ZYDIS_MNEMONIC_INC:
        *result = a + 1;
        return true;
    case ZYDIS_MNEMONIC_DEC:
        *result = a - 1;
        return true;
    case ZYDIS_MNEMONIC_NEG:
        *result = -a;
        return true;
    case ZYDIS_MNEMONIC_SHL:
        *result = a << (b & 63);
        return instruction->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    case ZYDIS_MNEMONIC_IMUL:
        *result = operands == 3 ? b * c : a * b;
        return operands > 1;
    case ZYDIS_MNEMONIC_XOR:
        *result = 0;
        return names_one_register(instruction);
    case ZYDIS_MNEMONIC_TEST:
        *result = a;
        return names_one_register(instruction);
    default:
        return false;
    }
}

static size_t list_accesses(const IntegerEmulator *emulator, const Decoded *instruction,
                            EmulatedAccess *accesses)
{
    size_t count = 0;
    if (instruction->zydis.meta.category == ZYDIS_CATEGORY_WIDENOP)
        return 0;
    for (int stores = 0; stores < 2; stores++)
        for (int i = 0; i < instruction->zydis.operand_count && count < MOST_ACCESSES; i++) {
            const ZydisDecodedOperand *operand = &instruction->operands[i];
            if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
                operand->actions &
                    (stores ? ZYDIS_OPERAND_ACTION_MASK_WRITE : ZYDIS_OPERAND_ACTION_MASK_READ))
                accesses[count++] = (EmulatedAccess){
                    address_of(emulator, instruction, &operand->mem), operand->size / 8, stores};
        }
    return count;
}

static void forget_scratch_registers(IntegerEmulator *emulator, uint64_t address)
{
    static const int scratch[] = {0, 1, 2, 6, 7, 8, 9, 10, 11};
    for (size_t i = 0; i < COUNT_OF(scratch); i++)
        emulator->registers[scratch[i]] = unknown(address * COUNT_OF(scratch) + i);
}

size_t integer_emulator_step(IntegerEmulator *emulator, const Decoded *instruction,
                             EmulatedAccess accesses[MOST_ACCESSES])
{
    size_t count = list_accesses(emulator, instruction, accesses);
    if (instruction->zydis.meta.category == ZYDIS_CATEGORY_CALL) {
        forget_scratch_registers(emulator, instruction->address);
        return count;
    }
    uint64_t values[3] = {0}, result = 0;
    for (int i = 0; i < instruction->zydis.operand_count && i < (int)COUNT_OF(values); i++)
        values[i] = read_operand(emulator, instruction, i);
    if (!compute(instruction, values[0], values[1], values[2], &result))
        result = unknown(values[0] * 3 + values[1] + instruction->address);
    if (instruction->zydis.cpu_flags->modified & ZYDIS_CPUFLAG_ZF)
        emulator->difference =
            (int64_t)extend(result, instruction->operands[0].size == 32 ? 32 : 64);
    for (int i = 0; i < instruction->zydis.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        bool is_hidden_stack = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
                               (operand->type == ZYDIS_OPERAND_TYPE_MEMORY ||
                                operand->reg.value == ZYDIS_REGISTER_RSP);
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE && !is_hidden_stack)
            write_operand(emulator, instruction, i, result);
    }
    return count;
}
