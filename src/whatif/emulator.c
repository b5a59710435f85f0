/* Memory, and the arguments of the first call. */
#include "whatif/emulator.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum { INTEGER_ARGUMENTS = 6, FLOAT_ARGUMENTS = 8, WORD = 8, LARGEST_ARGUMENT = 128 };

/* NULL if there is none, and none is wanted or there is no room. */
static MemoryCell *find_cell(MachineState *state, uint64_t address, bool adds, bool *is_new)
{
    size_t slot = (address >> 2 ^ address >> 37) % CELL_SLOTS;
    *is_new = false;
    for (; state->cell_slots[slot]; slot = (slot + 1) % CELL_SLOTS)
        if (state->cells[state->cell_slots[slot] - 1].address == address)
            return &state->cells[state->cell_slots[slot] - 1];
    if (!adds || state->cell_count == MOST_CELLS)
        return NULL;
    *is_new = true;
    state->cells[state->cell_count++].address = address;
    state->cell_slots[slot] = (uint8_t)state->cell_count;
    return &state->cells[state->cell_count - 1];
}

static MemoryCell *recent_store(Emulator *emulator, uint64_t address)
{
    return &emulator->recent[(address >> 2 ^ address << 8 ^ address >> 12) % RECENT_STORES];
}

static DataPlace touch(Emulator *emulator, WalkValue address, bool is_slot)
{
    DataPlace place = synthetic_place(emulator->synthetic, address);
    place.is_scalar |= is_slot && address.region == STACK_REGION;
    emulator->touched = (LastAccess){address, place};
    return place;
}

/* What was stored in an array is data again, since the stores of skipped iterations are missing. */
WalkValue state_load(Emulator *emulator, WalkValue address, unsigned size, bool is_slot)
{
    DataPlace place = touch(emulator, address, is_slot);
    bool is_new;
    MemoryCell *cell = place.is_scalar || place.region == STACK_REGION
                           ? find_cell(&emulator->state, place.address, place.is_scalar, &is_new)
                           : NULL;
    if (cell && !is_new) {
        emulator->touched.place.is_scalar = true;
        return cell->value;
    }
    WalkValue value = synthetic_read(emulator->synthetic, address, place, size);
    const MemoryCell *recent = recent_store(emulator, place.address);
    if (cell)
        cell->value = value;
    else if (recent->address == place.address && (place.is_scalar || recent->value.region) &&
             !(value.origins & emulator->synthetic->links))
        value = recent->value;
    else if (recent->address == place.address && value_is_unknown(value) &&
             recent->value.origins & value.origins)
        value.bits = recent->value.bits;
    return value;
}

void state_store(Emulator *emulator, WalkValue address, unsigned size, bool is_slot,
                 WalkValue value)
{
    DataPlace place = touch(emulator, address, is_slot);
    bool is_new, is_zero = value.bits == 0 && !value_is_unknown(value);
    if (!place.is_scalar && place.region != STACK_REGION) {
        *recent_store(emulator, place.address) = (MemoryCell){place.address, value};
        return;
    }
    for (unsigned offset = 0; offset < size; offset += 4) {
        bool adds = place.is_scalar && (offset == 0 || (is_zero && size <= 2 * WORD));
        MemoryCell *cell = find_cell(&emulator->state, place.address + offset, adds, &is_new);
        cell = cell || offset ? cell : recent_store(emulator, place.address);
        if (cell)
            *cell = (MemoryCell){place.address + offset, value};
        value.flags |= is_zero ? 0 : VALUE_IS_UNKNOWN;
    }
}

/* ---- Arguments, by the System V convention ---- */

typedef struct {
    Emulator *emulator;
    int integers, floats;
    uint64_t stack;
} Passing;

static WalkValue field_value(SyntheticInputs *synthetic, const Member *parameter, uint64_t offset,
                             Leaf *leaf)
{
    Arena scratch = {0};
    bool is_struct = parameter->type->kind == TYPE_STRUCT;
    *leaf = type_leaf(is_struct ? &scratch : NULL, parameter->type, offset);
    char name[256];
    snprintf(name, sizeof name, "%s%s%s", parameter->name, is_struct ? "." : "", leaf->member.name);
    arena_free(&scratch);
    return synthetic_parameter(synthetic, name, leaf->member.type);
}

static void pass_on_stack(Passing *passing, const Member *parameter)
{
    uint64_t size = parameter->type->size;
    Leaf leaf;
    for (uint64_t offset = 0; offset < size && offset < LARGEST_ARGUMENT; offset += 4) {
        WalkValue value = field_value(passing->emulator->synthetic, parameter, offset, &leaf);
        if (leaf.member.offset == offset)
            state_store(passing->emulator,
                        (WalkValue){passing->stack + offset, .region = STACK_REGION}, 4, true,
                        value);
    }
    passing->stack += (size + WORD - 1) / WORD * WORD;
}

/* A pointer with such a name marks the end of the one before it. */
static bool is_end(const Member *parameter, const Member *before)
{
    return before && parameter->type->kind == TYPE_POINTER && before->type->kind == TYPE_POINTER &&
           parameter->type->target == before->type->target &&
           text_matches(parameter->name, "end *_end *End last limit stop");
}

static void execution(Passing *passing, const Member *parameter, const Member *before)
{
    static const int order[INTEGER_ARGUMENTS] = {RDI, RSI, RDX, RCX, R8, R9};
    SyntheticInputs *synthetic = passing->emulator->synthetic;
    WalkValue *registers = passing->emulator->state.registers;
    uint64_t size = parameter->type->size;
    bool is_float = type_leaf(NULL, parameter->type, 0).member.type->kind == TYPE_FLOAT;
    int words = size > WORD ? 2 : 1;
    if (size == 0 && parameter->type->kind == TYPE_STRUCT)
        return;
    if (size > 2 * WORD || (parameter->type->kind == TYPE_FLOAT && size > WORD) ||
        (is_float ? passing->floats + words > FLOAT_ARGUMENTS
                  : passing->integers + words > INTEGER_ARGUMENTS)) {
        pass_on_stack(passing, parameter);
        return;
    }
    for (uint64_t offset = 0; offset < (uint64_t)words * WORD; offset += WORD) {
        Leaf leaf, upper;
        bool ends = is_end(parameter, before);
        WalkValue value = field_value(synthetic, ends ? before : parameter, offset, &leaf);
        uint64_t element = parameter->type->target->size;
        value.bits += ends ? (uint64_t)synthetic->size * (element ? element : 1) : 0;
        if (leaf.member.type->size == 4 && offset + 4 < size) {
            WalkValue high = field_value(synthetic, parameter, offset + 4, &upper);
            value = (WalkValue){value.bits | high.bits << 32, value.origins | high.origins,
                                .flags = value.flags & high.flags};
        }
        if (leaf.member.type->kind == TYPE_FLOAT && passing->floats < FLOAT_ARGUMENTS)
            registers[XMM0 + passing->floats++] = value;
        else if (passing->integers < INTEGER_ARGUMENTS)
            registers[order[passing->integers++]] = value;
    }
}

void emulator_enter(Emulator *emulator, const Signature *signature)
{
    MachineState *state = &emulator->state;
    memset(state->cell_slots, 0, sizeof state->cell_slots);
    memset(emulator->recent, 0, sizeof emulator->recent);
    memset(emulator->lane_sources, 0, sizeof emulator->lane_sources);
    state->cell_count = 0;
    for (size_t i = 0; i < NO_REGISTER; i++)
        state->registers[i] = (WalkValue){.flags = VALUE_IS_UNKNOWN};
    state->registers[RSP] = (WalkValue){STACK_TOP, .region = STACK_REGION};
    Passing passing = {emulator, .stack = STACK_TOP + WORD};
    if (signature->result->kind == TYPE_STRUCT && signature->result->size > 2 * WORD) {
        state->registers[RDI] = (WalkValue){STACK_TOP + 4096, .region = STACK_REGION};
        passing.integers++;
    }
    const Member *parameters = signature->parameters.items;
    for (size_t i = 0; i < signature->parameters.count; i++)
        execution(&passing, &parameters[i], i > 0 ? &parameters[i - 1] : NULL);
}
