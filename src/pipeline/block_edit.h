/* Changes a block's micro-ops as a fix would, to find out what the fix gains. */
#pragma once

#include "pipeline/simulator.h"

typedef enum {
    EDIT_NONE,
    EDIT_DROP,        /* it is gone */
    EDIT_IN_REGISTER, /* its memory operand is a register */
    EDIT_MULTIPLY,    /* a division becomes a multiplication */
    EDIT_UNCHAIN,     /* it does not wait for the old value of its result */
    EDIT_HASTEN,      /* it takes half its latency */
    EDIT_NEVER_MOVE,  /* a conditional move becomes a predicted branch, which moves nothing */
    EDIT_ALWAYS_MOVE, /* or which always moves */
    EDIT_NARROW,      /* a load takes no more than one store has written */
    EDIT_NORMAL,      /* its operands are never denormal */
    EDIT_INVERT,      /* a conditional jump is taken where it was not, and the reverse */
    EDIT_SELECT,      /* a branch becomes conditional moves */
    EDIT_GUARD,       /* it waits for the condition of the last such branch */
} EditKind;

/* Zeroed changes nothing. */
typedef struct {
    uint8_t kind;
    uint8_t extra;     /* simple micro-ops that follow it */
    uint16_t selected; /* with EDIT_SELECT, a bit for each general register that gets a move */
} InstructionEdit;

/* A copy in `arena`, for passes with forced fetches. `edits` has one for each instruction, and
 * leaves those with `rep` alone. The copy's costs go to `block`. */
Block *block_edit(Arena *arena, const Cpu *cpu, const Block *block, const InstructionEdit *edits);
