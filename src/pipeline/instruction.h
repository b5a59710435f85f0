/* One decoded instruction: what it reads and writes, and its translation into micro-ops. */
#pragma once

#include "isa/x86/decoded.h"
#include "pipeline/block.h"

typedef struct {
    bool present;
    uint8_t base, index;
    uint16_t size;
    bool is_scaled;
} MemoryOperand;

typedef struct {
    Decoded decoded;
    Operation operation;
    BranchKind branch;
    Repeat repeat;

    uint8_t sources[MAX_SOURCES], results[MAX_RESULTS];
    uint8_t source_count, result_count;
    MemoryOperand load, store;
    bool merges; /* it keeps part of the register that it writes */
    bool is_vector, is_wide_vector, has_immediate, is_rip_relative;
    bool moves_stack, names_stack_pointer;

    uint16_t index;                    /* in its block */
    uint32_t first_access, end_access; /* in its block's shape */
} Instruction;

/* Fills all but the address, the index and the accesses. Bytes that do not decode give
 * OPERATION_UNKNOWN. */
void instruction_decode(Instruction *instruction, Decoder *decoder, const uint8_t *code,
                        size_t length);

/* Appends its micro-ops, at least one, to the decoder's list. */
void instruction_translate(const Instruction *instruction, Decoder *decoder,
                           const BlockAccess *accesses);

/* If `branch` macro-fuses with `first`, which was translated last, changes that micro-op. */
bool instruction_fuse(const Instruction *first, const Instruction *branch, Decoder *decoder);
