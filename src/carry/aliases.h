/* Made-up addresses for a path of instructions, such that a load meets the store that it would in
 * a run: a spilled register, or a field through the same pointer. */
#pragma once

#include "isa/x86/op.h"

enum { REMEMBERED_STORES = 512 };

typedef struct {
    uint64_t registers[GENERAL_REGISTERS];
    struct {
        uint64_t address, value;
    } stores[REMEMBERED_STORES];
} Aliases;

void aliases_reset(Aliases *aliases, uint64_t seed);
/* Steps over `op`, and returns the address of its access if it has one. */
uint64_t aliases_step(Aliases *aliases, const Op *op);
/* For a call that is not followed. */
void aliases_skip_call(Aliases *aliases);
