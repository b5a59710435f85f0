/* Follows the integer arithmetic of machine code without running it, to learn its addresses and its
 * trip counts. What is not known gets a huge arbitrary value, so a difference comes out small only
 * if the unknowns in it cancel. */
#pragma once

#include "binary/cfg.h"

enum { EMULATED_STACK_SLOTS = 16, MOST_ACCESSES = 2 };

typedef struct {
    uint64_t registers[16];
    struct {
        uint64_t address, value;
    } slots[EMULATED_STACK_SLOTS]; /* the latest stores to the stack */
    uint32_t stores;
    int64_t difference; /* of the last comparison, or the result that last set the flags */
} IntegerEmulator;

typedef struct {
    uint64_t address;
    uint16_t size;
    bool is_store;
} EmulatedAccess;

/* As at the entry of a function. */
IntegerEmulator integer_emulator_start(void);

/* Carries out `instruction`, writes its accesses to memory in order, and returns their number. A
 * call is stepped over. */
size_t integer_emulator_step(IntegerEmulator *emulator, const Decoded *instruction,
                             EmulatedAccess accesses[MOST_ACCESSES]);
