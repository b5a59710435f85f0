/* Copies and sums are computed. Any other result is a hash of what it came from, so that equal
 * computations give equal addresses, and others almost never do. */
#include "carry/aliases.h"

#include "base/random.h"

#include <string.h>

#define STACK_TOP UINT64_C(0x7ffd00008000)

/* Aligned, and small enough for sums of them to stay valid addresses. */
static uint64_t scramble(uint64_t value)
{
    return random_next(&(Random){value}) & UINT64_C(0x3ffffffff0);
}

void aliases_reset(Aliases *aliases, uint64_t seed)
{
    memset(aliases, 0, sizeof *aliases);
    for (uint64_t i = 0; i < GENERAL_REGISTERS; i++)
        aliases->registers[i] = scramble(seed * GENERAL_REGISTERS + i);
    aliases->registers[RSP] = STACK_TOP;
}

static uint64_t read_register(const Aliases *aliases, uint8_t number)
{
    return number < GENERAL_REGISTERS ? aliases->registers[number] : 0;
}

static uint64_t load(const Aliases *aliases, uint64_t address)
{
    size_t place = address / 4 % REMEMBERED_STORES;
    return aliases->stores[place].address == address ? aliases->stores[place].value
                                                     : scramble(address);
}

static void store(Aliases *aliases, uint64_t address, uint64_t value)
{
    aliases->stores[address / 4 % REMEMBERED_STORES].address = address;
    aliases->stores[address / 4 % REMEMBERED_STORES].value = value;
}

static uint64_t value_of(const Aliases *aliases, const Op *op, size_t operand, uint64_t address)
{
    switch (op->operands[operand].kind) {
    case OPERAND_REGISTER:
        return read_register(aliases, op->operands[operand].number);
    case OPERAND_MEMORY:
        return op->mnemonic == ZYDIS_MNEMONIC_LEA ? address : load(aliases, address);
    default:
        return (uint64_t)op->number;
    }
}

static uint64_t compute(Aliases *aliases, const Op *op, uint64_t address)
{
    uint64_t first = value_of(aliases, op, 0, address), second = value_of(aliases, op, 1, address);
    uint64_t *stack = &aliases->registers[RSP];
    switch (op->mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_CALL:
        store(aliases, *stack -= sizeof *stack, first);
        return 0;
    case ZYDIS_MNEMONIC_POP:
    case ZYDIS_MNEMONIC_RET:
        return load(aliases, (*stack += sizeof *stack) - sizeof *stack);
    case ZYDIS_MNEMONIC_LEAVE:
        *stack = aliases->registers[RBP] + sizeof *stack;
        return load(aliases, aliases->registers[RBP]);
    case ZYDIS_MNEMONIC_CDQE:
        return aliases->registers[RAX];
    case ZYDIS_MNEMONIC_LEA:
        return second;
    case ZYDIS_MNEMONIC_ADD:
        return first + second;
    case ZYDIS_MNEMONIC_SUB:
        return first - second;
    default:
        return op->clears       ? 0
               : op_is_copy(op) ? second
                                : scramble(first * 31 + second + op->mnemonic);
    }
}

uint64_t aliases_step(Aliases *aliases, const Op *op)
{
    const uint64_t user_space = (UINT64_C(1) << 47) - 1, low = UINT64_C(1) << 20;
    uint64_t address = read_register(aliases, op->base) +
                       read_register(aliases, op->index) * op->scale + (uint64_t)op->displacement;
    uint64_t result = compute(aliases, op, address);
    if (op->stores)
        store(aliases, address, result);
    for (uint64_t left = op->writes & (REGISTER_BIT(GENERAL_REGISTERS) - 1); left; left &= left - 1)
        aliases->registers[__builtin_ctzll(left)] = result;
    return (address & user_space) + low;
}

void aliases_skip_call(Aliases *aliases)
{
    aliases->registers[RSP] += sizeof(uint64_t);
    aliases->registers[RAX] = scramble(aliases->registers[RAX] + aliases->registers[RDI] + 1);
}
