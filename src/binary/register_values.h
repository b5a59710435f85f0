/* What the integer registers hold along one path, as far as jump tables need it. A compiler's table
 * is the same on every path to its jump, so paths are never merged. */
#pragma once

#include "binary/image.h"

typedef enum {
    VALUE_UNKNOWN,
    VALUE_CONSTANT, /* `number` */
    VALUE_INDEX,    /* below `count`, or a multiple of such a number */
    VALUE_ENTRY,    /* one of the first `count` of the table at `number`, plus `base` */
} ValueKind;

typedef struct {
    uint8_t kind;
    uint8_t size;   /* of an entry, in bytes */
    uint32_t count; /* 0 if unknown */
    uint64_t number, base;
} KnownValue;

/* When zeroed, all values are unknown. */
typedef struct {
    KnownValue registers[16];
    ZydisDecodedOperand compared; /* the operand that was last compared with a number */
    ZydisDecodedOperand bounded;  /* memory that a branch has shown to be below `bounded_count` */
    uint32_t limit;               /* what `compared` was compared with */
    uint32_t bounded_count;
} RegisterValues;

void register_values_step(RegisterValues *values, const Decoded *instruction);
/* Adds what a conditional jump shows when it is taken, or is not. */
void register_values_branch(RegisterValues *values, const Decoded *jump, bool taken);
/* The value of an instruction's operand. */
KnownValue register_values_read(const RegisterValues *values, const Decoded *instruction,
                                int operand);
/* Whether the operand is in memory at a fixed address, or is a relative target. */
bool operand_address(const Decoded *instruction, int operand, uint64_t *address);
