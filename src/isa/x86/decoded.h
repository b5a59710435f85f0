/* An instruction as Zydis decodes it, with its address. */
#pragma once

#include <Zydis/Zydis.h>

typedef struct {
    uint64_t address;
    ZydisDecodedInstruction zydis;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoded;
