/* The registers and memory of a walk, and what one instruction does to them. Integer arithmetic is
 * carried out. Of all else only the origins are kept. */
#pragma once

#include "isa/x86/op.h"
#include "whatif/synthetic_inputs.h"

/* What last set the flags: the two sides of a subtraction, or a result and zero. */
typedef struct {
    WalkValue left, right;
    uint8_t size;
    bool is_float;
    bool is_mask; /* it tests some bits */
} CompareOperands;

enum { MOST_CELLS = 160, CELL_SLOTS = 512, RECENT_STORES = 1024 };

typedef struct {
    uint64_t address;
    WalkValue value;
} MemoryCell;

/* A copy of it is a point that a walk can go back to. */
typedef struct {
    WalkValue registers[REGISTERS];
    CompareOperands compared;
    uint32_t cell_count;
    uint8_t cell_slots[CELL_SLOTS]; /* a hash table of places in `cells`, from 1 */
    MemoryCell cells[MOST_CELLS];   /* single variables in memory */
} MachineState;

/* What an instruction did in memory. */
typedef struct {
    WalkValue address;
    DataPlace place;
} LastAccess;

typedef struct {
    SyntheticInputs *synthetic;
    MachineState state;
    MemoryCell recent[RECENT_STORES]; /* elements of arrays, which may be forgotten */
    LastAccess touched;
    WalkValue lane_sources[VECTOR_REGISTERS]; /* see emulator_lanes.c */
} Emulator;

/* Forgets all stores, and passes the arguments that `signature` calls for. */
void emulator_enter(Emulator *emulator, const Signature *signature);
/* A jump, call or return only reads its operand, which it returns. */
WalkValue emulator_step(Emulator *emulator, const Op *op);

/* Whether the comparison rests on synthetic values. */
bool compared_is_unknown(const SyntheticInputs *synthetic, const CompareOperands *compared);
int64_t compared_difference(const CompareOperands *compared);
/* By the values themselves, or by such a difference of them. */
bool compared_holds(const CompareOperands *compared, unsigned condition);
bool difference_holds(int64_t difference, unsigned condition);
/* At random, as the worst data would have it. The same values always give the same outcome. Sets
 * `*rarer_odds` to the chance of the rarer outcome, or to 0 if the values themselves decided. */
bool compared_randomize(const SyntheticInputs *synthetic, const CompareOperands *compared,
                        unsigned condition, double *rarer_odds);

/* For the parts of the emulator: */
/* Notes where a vector came from, after `op` has run; and gives a lane that it picked its value. */
void lanes_follow(Emulator *emulator, const Op *op);
WalkValue state_load(Emulator *emulator, WalkValue address, unsigned size, bool is_slot);
void state_store(Emulator *emulator, WalkValue address, unsigned size, bool is_slot,
                 WalkValue value);
