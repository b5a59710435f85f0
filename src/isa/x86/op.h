/* An instruction, decoded once into the little that an analysis of its values needs. */
#pragma once

#include "base/arena.h"
#include "isa/x86/decoded.h"
#include "isa/x86/operation.h"

#include <stdbool.h>

/* The general registers have their usual numbers, and the vector registers follow. */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, GENERAL_REGISTERS = 16 };
enum { VECTOR_REGISTERS = 32 };
enum { XMM0 = GENERAL_REGISTERS, X87 = XMM0 + VECTOR_REGISTERS, FLAGS, NO_REGISTER, REGISTERS };

#define REGISTER_BIT(number) (UINT64_C(1) << (number))

typedef enum { OPERAND_NONE, OPERAND_REGISTER, OPERAND_NUMBER, OPERAND_MEMORY } OperandKind;

typedef struct {
    uint8_t kind, number, size; /* the size is in bytes */
    bool is_high;               /* as AH is */
} Operand;

/* The low four bits of a conditional opcode. The odd one after each is its opposite. */
typedef enum {
    IF_OVERFLOW = 0,
    IF_BELOW = 2,
    IF_EQUAL = 4,
    IF_BELOW_OR_EQUAL = 6,
    IF_SIGN = 8,
    IF_PARITY = 10,
    IF_LESS = 12,
    IF_LESS_OR_EQUAL = 14,
} Condition;

typedef struct {
    uint64_t address;
    int64_t number, displacement;
    uint64_t reads, writes; /* registers, less those of the address */
    Operand operands[3];
    uint16_t mnemonic;
    uint8_t prefixes; /* a bit each for `lock`, `rep` and a segment */
    uint8_t category, operation, length, condition, visible_operands;
    uint8_t base, index, scale, size; /* of its one access */
    bool loads, stores;
    bool is_absolute;  /* its address starts from a number, which is in `displacement` */
    bool is_packed;    /* it works on several lanes */
    bool is_repeated;  /* with `rep` */
    bool clears;       /* its result is zero, whatever its operands hold */
    bool leaves_flags; /* undefined or changed */
} Op;

Op op_make(OperationIndex *operations, const Decoded *instruction);

/* Whether it only copies a value, perhaps widening it. */
bool op_is_copy(const Op *op);
/* A square root needs the divider too. */
bool op_divides(const Op *op);
bool op_takes_root(const Op *op);

static inline bool op_calls(const Op *op)
{
    return op->category == ZYDIS_CATEGORY_CALL;
}

static inline bool op_is_conditional_jump(const Op *op)
{
    return op->category == ZYDIS_CATEGORY_COND_BR;
}

/* Whether it jumps, calls or returns. */
static inline bool op_branches(const Op *op)
{
    return op->operation == OPERATION_JUMP || op->operation == OPERATION_BRANCH;
}

/* A jump or a call to a computed address. */
static inline bool op_is_indirect(const Op *op)
{
    return op->operation == OPERATION_JUMP && op->category != ZYDIS_CATEGORY_RET &&
           op->operands[0].kind != OPERAND_NUMBER;
}
