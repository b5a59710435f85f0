#include "binary/block_features.h"

#include <stdatomic.h>
#include <string.h>

static bool uses_floats(const Decoded *instruction)
{
    for (int i = 0; i < instruction->zydis.operand_count; i++) {
        ZydisElementType type = instruction->operands[i].element_type;
        if (type >= ZYDIS_ELEMENT_TYPE_FLOAT16 && type <= ZYDIS_ELEMENT_TYPE_FLOAT80)
            return true;
    }
    return false;
}

static bool touches_memory(const Decoded *instruction)
{
    for (int i = 0; i < instruction->zydis.operand_count; i++)
        if (instruction->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            instruction->operands[i].mem.type != ZYDIS_MEMOP_TYPE_AGEN)
            return true;
    return false;
}

/* Counts the registers that the assembly text names, in addresses too. */
static uint8_t count_registers(const Decoded *instruction)
{
    int count = 0;
    for (int i = 0; i < instruction->zydis.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        count +=
            operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value != ZYDIS_REGISTER_K0;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            count += (operand->mem.base && operand->mem.base != ZYDIS_REGISTER_RIP) +
                     (operand->mem.index != ZYDIS_REGISTER_NONE);
    }
    return (uint8_t)count;
}

static bool mentions(const char *mnemonic, const char *const *words)
{
    for (; *words; words++)
        if (strstr(mnemonic, *words))
            return true;
    return false;
}

enum { NAME_KNOWN = 1, NAME_COMPUTES = 2, NAME_COMPARES = 4 };

/* Zydis files most vector instructions under their extension, so those go by their names. */
static unsigned kind_by_name(ZydisMnemonic mnemonic)
{
    static const char *const computing[] = {"add", "sub", "mul",   "div", "sqrt", "min",
                                            "max", "and", "or",    "abs", "avg",  "psll",
                                            "psr", "rcp", "round", NULL};
    static const char *const comparing[] = {"cmp", "test", "comi", "fcom", "fucom", NULL};
    static atomic_uchar kinds[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    if (!kinds[mnemonic]) {
        const char *name = ZydisMnemonicGetString(mnemonic);
        bool computes = mnemonic == ZYDIS_MNEMONIC_LEA || mentions(name, computing);
        kinds[mnemonic] = NAME_KNOWN | (computes ? NAME_COMPUTES : 0) |
                          (mentions(name, comparing) ? NAME_COMPARES : 0);
    }
    return kinds[mnemonic];
}

static bool computes(ZydisInstructionCategory category, ZydisMnemonic mnemonic)
{
    return category == ZYDIS_CATEGORY_BINARY || category == ZYDIS_CATEGORY_LOGICAL ||
           category == ZYDIS_CATEGORY_SHIFT || category == ZYDIS_CATEGORY_ROTATE ||
           kind_by_name(mnemonic) & NAME_COMPUTES;
}

void block_features_of(const Decoded *instruction, uint8_t features[FEATURE_COUNT])
{
    ZydisInstructionCategory category = instruction->zydis.meta.category;
    ZydisMnemonic mnemonic = instruction->zydis.mnemonic;
    memset(features, 0, FEATURE_COUNT);
    features[FEATURE_INSTRUCTIONS] = 1;
    if (category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP)
        return;
    features[FEATURE_REGISTERS] = count_registers(instruction);
    features[FEATURE_JUMPS] =
        category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR;
    features[FEATURE_CALLS] = category == ZYDIS_CATEGORY_CALL;
    features[FEATURE_RETURNS] = category == ZYDIS_CATEGORY_RET;
    if (features[FEATURE_JUMPS] || features[FEATURE_CALLS] || features[FEATURE_RETURNS])
        return;
    bool floats = uses_floats(instruction);
    features[floats ? FEATURE_FLOAT_MEMORY : FEATURE_MEMORY] = touches_memory(instruction);
    if (kind_by_name(mnemonic) & NAME_COMPARES)
        features[FEATURE_COMPARES] = 1;
    else
        features[floats ? FEATURE_FLOAT_ARITHMETIC : FEATURE_ARITHMETIC] =
            computes(category, mnemonic);
}
