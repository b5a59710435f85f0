/* Constant propagation over the general registers, and over the frame's slots in unoptimized code.
 * Only copies are followed. Where paths join, two numbers or two blocks give the larger. */
#include "code/argument_values.h"

#include <string.h>

enum { FRAME_SLOTS = 48, SLOT_BYTES = 4, PLACES = GENERAL_REGISTERS + FRAME_SLOTS };
enum { NO_PLACE = -1, MOST_PASSES = 32 };

static const uint8_t argument_registers[INTEGER_ARGUMENTS] = {RDI, RSI, RDX, RCX, R8, R9};

typedef struct {
    bool is_reached;
    PassedValue places[PLACES];
} ValueState;

typedef struct {
    const Image *image;
    const CodeFunction *function;
    int64_t private_below; /* no pointer leads to the frame's slots under this offset */
} ValueFlow;

PassedValue passed_value_join(PassedValue a, PassedValue b)
{
    if (a.kind != b.kind || (a.kind == PASSED_PARAMETER && a.value != b.value))
        return (PassedValue){PASSED_UNKNOWN};
    return a.value > b.value ? a : b;
}

/* A callee may change any local whose address is taken, and an array reaches upwards from there. */
static int64_t find_private_slots(const CodeFunction *function)
{
    int64_t lowest = 0;
    bool has_frame = false;
    for (size_t i = 0; i < function->cfg->blocks.count; i++)
        for (const Op *op = function->blocks[i].ops;
             op < function->blocks[i].ops + function->blocks[i].count; op++) {
            bool sets_frame =
                op_is_copy(op) && op->reads == REGISTER_BIT(RSP) && op->writes == REGISTER_BIT(RBP);
            has_frame |= sets_frame && i == 0;
            if (op->base == RBP && (op->index != NO_REGISTER || !(op->loads || op->stores)) &&
                op->displacement < lowest)
                lowest = op->displacement;
        }
    return has_frame ? lowest : INT64_MIN;
}

static int place_of(const ValueFlow *flow, const Op *op, Operand operand)
{
    if (operand.kind == OPERAND_REGISTER)
        return operand.number < GENERAL_REGISTERS && !operand.is_high ? operand.number : NO_PLACE;
    bool is_slot = operand.kind == OPERAND_MEMORY && op->base == RBP && op->index == NO_REGISTER &&
                   op->displacement < flow->private_below &&
                   op->displacement >= -(int64_t)FRAME_SLOTS * SLOT_BYTES;
    return is_slot ? GENERAL_REGISTERS + (int)((-op->displacement - 1) / SLOT_BYTES) : NO_PLACE;
}

static PassedValue known(PassedKind kind, int64_t value)
{
    return value >= 0 && value <= INT32_MAX ? (PassedValue){kind, (int32_t)value}
                                            : (PassedValue){0};
}

static PassedValue variable_at(const ValueFlow *flow, int64_t address)
{
    const DataSymbol *variable = image_data_near(flow->image, (uint64_t)address);
    return variable && variable->size > 0 && variable->address == (uint64_t)address
               ? known(PASSED_BLOCK, (int64_t)variable->size)
               : (PassedValue){0};
}

static PassedValue result_of(const ValueFlow *flow, const ValueState *state, const Op *op)
{
    if (op->clears)
        return known(PASSED_NUMBER, 0);
    if (op->mnemonic == ZYDIS_MNEMONIC_LEA && op->is_absolute && op->index == NO_REGISTER &&
        op->base == NO_REGISTER)
        return variable_at(flow, op->displacement);
    if (!op_is_copy(op) || op->operands[0].size < SLOT_BYTES)
        return (PassedValue){0};
    if (op->operands[1].kind == OPERAND_NUMBER)
        return known(PASSED_NUMBER, op->number);
    int from = place_of(flow, op, op->operands[1]);
    return from == NO_PLACE || op->operands[1].size < SLOT_BYTES ? (PassedValue){0}
                                                                 : state->places[from];
}

static void step(const ValueFlow *flow, ValueState *state, const Op *op)
{
    PassedValue result = result_of(flow, state, op);
    for (int place = 0; place < GENERAL_REGISTERS; place++)
        if (op->writes & REGISTER_BIT(place))
            state->places[place] = (PassedValue){0};
    int to = place_of(flow, op, op->operands[0]);
    if (to == NO_PLACE || !(to < GENERAL_REGISTERS ? op->writes & REGISTER_BIT(to) : op->stores))
        return;
    for (int i = 1; to - i >= GENERAL_REGISTERS && i * SLOT_BYTES < op->operands[0].size; i++)
        state->places[to - i] = (PassedValue){0};
    state->places[to] = result;
}

static PassedValue allocated_by(const char *name, const PassedValues *passed)
{
    const PassedValue *of = passed->of;
    if (!name || of[0].kind != PASSED_NUMBER)
        return (PassedValue){0};
    if (strcmp(name, "malloc") == 0 || strcmp(name, "_Znwm") == 0 || strcmp(name, "_Znam") == 0)
        return known(PASSED_BLOCK, of[0].value);
    return strcmp(name, "calloc") == 0 && of[1].kind == PASSED_NUMBER
               ? known(PASSED_BLOCK, (int64_t)of[0].value * of[1].value)
               : (PassedValue){0};
}

/* Returns what the block's call is passed. */
static PassedValues run_block(const ValueFlow *flow, ValueState *state, const CodeBlock *block)
{
    static const uint8_t scratch_registers[] = {RDI, RSI, RDX, RCX, R8, R9, R10, R11};
    PassedValues passed = {0};
    for (const Op *op = block->ops; op < block->ops + block->count; op++)
        if (op != block->last || !block->call)
            step(flow, state, op);
    if (!block->call)
        return passed;
    for (size_t i = 0; i < INTEGER_ARGUMENTS; i++)
        passed.of[i] = state->places[argument_registers[i]];
    for (size_t i = 0; !block->call->is_tail && i < COUNT_OF(scratch_registers); i++)
        state->places[scratch_registers[i]] = (PassedValue){0};
    state->places[RAX] = allocated_by(block->call->name, &passed);
    return passed;
}

/* Returns whether `to` has changed. */
static bool merge(ValueState *to, const ValueState *from)
{
    ValueState before = *to;
    for (size_t place = 0; place < PLACES; place++)
        to->places[place] = before.is_reached
                                ? passed_value_join(to->places[place], from->places[place])
                                : from->places[place];
    to->is_reached = true;
    return !before.is_reached || memcmp(before.places, to->places, sizeof before.places) != 0;
}

PassedValues *argument_values_find(Arena *arena, const Code *code, const CodeFunction *function)
{
    const CfgFunction *cfg = function->cfg;
    PassedValues *passed = ARENA_NEW(arena, PassedValues, cfg->calls.count);
    if (cfg->calls.count == 0)
        return passed;
    Arena scratch = {0};
    ValueFlow flow = {&code->object->image, function, find_private_slots(function)};
    ValueState *entries = ARENA_NEW(&scratch, ValueState, cfg->blocks.count);
    entries->is_reached = true;
    for (int32_t i = 0; i < INTEGER_ARGUMENTS; i++)
        entries->places[argument_registers[i]] = (PassedValue){PASSED_PARAMETER, i};
    bool has_changed = true;
    for (int pass = 0; has_changed && pass < MOST_PASSES; pass++) {
        has_changed = false;
        for (size_t i = 0; i < cfg->order.count; i++) {
            uint32_t number = cfg->order.items[i];
            const CodeBlock *block = &function->blocks[number];
            ValueState state = entries[number];
            PassedValues values = run_block(&flow, &state, block);
            if (block->call)
                passed[block->call - cfg->calls.items] = values;
            size_t count;
            const FlowEdge *edges = code_edges(function, number, &count);
            for (size_t j = 0; j < count; j++)
                has_changed |= merge(&entries[edges[j].to], &state);
        }
    }
    if (has_changed)
        memset(passed, 0, cfg->calls.count * sizeof *passed);
    arena_free(&scratch);
    return passed;
}
