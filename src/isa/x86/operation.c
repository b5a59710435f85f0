/* Finds an instruction's operation: first by mnemonic, then by the operands that change its cost.
 */
#include "isa/x86/operation.h"

#include <stdbool.h>
#include <string.h>

static bool is_listed(const char *name, const char *list)
{
    while (*list) {
        size_t length = strcspn(list, " ");
        bool is_prefix = list[length - 1] == '*';
        if (strncmp(name, list, length - is_prefix) == 0 && (is_prefix || !name[length]))
            return true;
        list += length + (list[length] == ' ');
    }
    return false;
}

static Operation match_mnemonic(ZydisMnemonic mnemonic)
{
    static const char *const lists[] = {
#define X(constant, mnemonics) mnemonics,
        OPERATIONS(X) /* NOLINT(bugprone-suspicious-missing-comma) */
#undef X
    };
    const char *name = ZydisMnemonicGetString(mnemonic);
    for (int operation = 0; operation < OPERATION_COUNT; operation++)
        if (is_listed(name + (name[0] == 'v'), lists[operation]))
            return operation;
    return OPERATION_UNKNOWN;
}

static bool is_slow_address(const ZydisDecodedInstruction *instruction,
                            const ZydisDecodedOperandMem *address)
{
    return address->base && address->index && instruction->raw.disp.size > 0;
}

static bool counts_by_cl(const ZydisDecodedOperand *count)
{
    return count->type == ZYDIS_OPERAND_TYPE_REGISTER && count->reg.value == ZYDIS_REGISTER_CL;
}

Operation operation_of(OperationIndex *index, const ZydisDecodedInstruction *instruction,
                       const ZydisDecodedOperand *operands)
{
    if (instruction->meta.category == ZYDIS_CATEGORY_STRINGOP)
        return OPERATION_STRING_STEP;
    unsigned char *known = &index->of_mnemonic[instruction->mnemonic];
    if (*known == OPERATION_UNKNOWN)
        *known = match_mnemonic(instruction->mnemonic);
    Operation operation = *known;

    if (instruction->mnemonic == ZYDIS_MNEMONIC_LEA &&
        is_slow_address(instruction, &operands[1].mem))
        return OPERATION_SLOW_LEA;
    if (instruction->mnemonic == ZYDIS_MNEMONIC_BSWAP && instruction->operand_width == 32)
        return OPERATION_LEA;
    if (operation == OPERATION_SHIFT && counts_by_cl(&operands[1]))
        return OPERATION_SHIFT_BY_CL;
    if (operation == OPERATION_MULTIPLY && instruction->operand_count_visible == 1)
        return OPERATION_WIDE_MULTIPLY;
    bool divides = operation == OPERATION_DIVIDE_64 || operation == OPERATION_SIGNED_DIVIDE_64;
    return divides && instruction->operand_width < 64 ? OPERATION_DIVIDE_32 : operation;
}
