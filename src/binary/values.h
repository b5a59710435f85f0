/* What the integer registers hold along one path, as far as jump tables need it. A compiler's table
 * is the same on every path to its jump, so paths are never merged. */
#pragma once

#include "binary/image.h"

typedef enum {
    VALUE_UNKNOWN,
    VALUE_CONSTANT, /* `number` */
    VALUE_INDEX,    /* below `count`, or a multiple of such a one */
    VALUE_ENTRY,    /* one of the first `count` of the table at `number`, plus `base` */
} ValueKind;

typedef struct {
    uint8_t kind;
    uint8_t size;   /* of an entry, in bytes */
    uint32_t count; /* 0 if unknown */
    uint64_t number, base;
} KnownValue;

/* Zeroed knows nothing. */
typedef struct {
    KnownValue registers[16];
    /* The last comparison with a number, and the place in memory that such a one has bounded: */
    ZydisDecodedOperand compared, bounded;
    uint32_t limit, bounded_count;
} Values;

void values_step(Values *values, const Decoded *instruction);
/* Adds what a conditional jump shows on one of its two ways. */
void values_branch(Values *values, const Decoded *jump, bool taken);
/* That of an instruction's operand. */
KnownValue values_read(const Values *values, const Decoded *instruction, int operand);
/* Whether the operand is in memory at a fixed address, or is a relative target. */
bool operand_address(const Decoded *instruction, int operand, uint64_t *address);
