/* Calls that the walk steps over. */
#include "whatif/walker.h"

enum { ALLOCATION_UNIT = 16, LARGEST_ALLOCATION = 1 << 30 };

/* A whole input is as long as any other. One of many strings, or the rest of one, is short. */
static uint64_t string_length(const SyntheticInputs *synthetic, WalkValue string)
{
    const DataRegion *region = &synthetic->regions.items[string.region];
    if (string.region <= STACK_REGION || string.bits != region->base ||
        string.flags & VALUE_IS_INDIRECT)
        return (uint64_t)synthetic->run;
    return region->size ? region->size : (uint64_t)synthetic->size;
}

static uint64_t byte_count(const SyntheticInputs *synthetic, WalkValue count)
{
    return value_is_unknown(count) && count.origins & synthetic->arrays
               ? (uint64_t)synthetic->run
               : count.bits % (UINT64_C(1) << 36);
}

double walk_library(Walker *walker, const CodeBlock *block)
{
    SyntheticInputs *synthetic = walker->synthetic;
    WalkValue *registers = walker->emulator.state.registers, first = registers[RDI];
    LibraryKind kind = block->library ? block->library->kind : LIBRARY_UNKNOWN;
    uint64_t bytes = 0;
    WalkValue result = synthetic_noise(synthetic, walker->followed, 8), number = result;
    if (kind == LIBRARY_COMPUTES) {
        number = registers[XMM0];
        number.origins |= registers[XMM0 + 1].origins & synthetic->arrays;
        number.flags |= VALUE_IS_UNKNOWN;
        result = (WalkValue){first.bits, first.origins, .flags = first.flags | VALUE_IS_UNKNOWN};
    } else if (kind == LIBRARY_SCANS || kind == LIBRARY_MEASURES) {
        bytes = string_length(synthetic, first);
        result = kind == LIBRARY_MEASURES ? (WalkValue){bytes} : result;
    } else if (kind == LIBRARY_MOVES) {
        bytes = byte_count(synthetic, registers[RDX]);
        synthetic_learn(synthetic, registers[RDX].origins & ~synthetic->arrays, ROLE_SIZE);
        result = first;
    } else if (kind == LIBRARY_TRANSFERS) {
        bytes = byte_count(synthetic, registers[RSI]) * byte_count(synthetic, registers[RDX]) %
                LARGEST_ALLOCATION;
        result = registers[RDX];
    } else if (kind == LIBRARY_ALLOCATES) {
        result = synthetic_allocate(synthetic, block->last->address,
                                    walker->depth ? walker->allocated : 0);
        walker->allocated +=
            (first.bits % LARGEST_ALLOCATION / ALLOCATION_UNIT + 2) * ALLOCATION_UNIT;
    }
    if (block->call->function == CFG_NONE)
        for (size_t i = XMM0; i < XMM0 + 16; i++)
            registers[i] = number;
    registers[RAX] = result;
    return (double)bytes;
}
