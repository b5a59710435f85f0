/* One instruction, and what it adds to its block's features. */
#pragma once

#include "binary/cfg.h"

#include <Zydis/Zydis.h>

typedef struct {
    uint64_t address;
    ZydisDecodedInstruction zydis;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoded;

/* Fails unless an instruction starts at `address`, in code. */
bool instruction_at(const Image *image, uint64_t address, Decoded *instruction);

/* Fills all but the features that depend on edges. */
void features_of(const Decoded *instruction, uint8_t features[FEATURE_COUNT]);
