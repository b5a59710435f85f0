/* One instruction. */
#include "whatif/emulator.h"

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

typedef struct {
    Emulator *emulator;
    SyntheticInputs *synthetic;
    WalkValue *registers;
    const Op *op;
    WalkValue address, loaded;
    unsigned size; /* of the first operand */
} StepContext;

static WalkValue combine(WalkValue a, WalkValue b, uint64_t bits)
{
    return (WalkValue){bits, a.origins | b.origins, .flags = (a.flags | b.flags) & VALUE_INHERITED};
}

static WalkValue add(WalkValue a, WalkValue b, uint64_t bits)
{
    WalkValue sum = combine(a, b, bits);
    sum.region = !b.region || (a.region && a.bits > b.bits) ? a.region : b.region;
    return sum;
}

static WalkValue address_of(const StepContext *step)
{
    const Op *op = step->op;
    WalkValue base = step->registers[op->base], index = step->registers[op->index];
    uint64_t offset = (uint64_t)op->displacement;
    index.region = op->scale > 1 ? 0 : index.region;
    WalkValue address = add(base, index, base.bits + index.bits * op->scale + offset);
    if (!address.region && ((op->is_absolute && op->index == NO_REGISTER) ||
                            step->synthetic->object->image.has_absolute_addresses))
        address.region = synthetic_constant(step->synthetic, offset).region;
    /* Code may count back from the end of an array, which is an address in no variable. */
    if (!address.region && step->synthetic->keeps_bounds && op->displacement < 0 &&
        !address.origins)
        address.region = synthetic_constant(step->synthetic, address.bits).region;
    return address;
}

static bool is_slot(const Op *op)
{
    return (op->base == RSP || op->base == RBP) && op->index == NO_REGISTER;
}

static WalkValue read_operand(const StepContext *step, int index)
{
    const Operand *operand = &step->op->operands[index];
    if (operand->kind == OPERAND_NUMBER)
        return (WalkValue){(uint64_t)step->op->number};
    WalkValue value =
        operand->kind == OPERAND_MEMORY ? step->loaded : step->registers[operand->number];
    value.bits = value_cut(value.bits >> 8 * operand->is_high, operand->size);
    return value;
}

static void write_operand(StepContext *step, int index, WalkValue value)
{
    const Operand *operand = &step->op->operands[index];
    value.bits = value_cut(value.bits, operand->size);
    value.flags =
        (uint8_t)((value.flags & ~VALUE_IS_NARROW) | (operand->size <= 4 ? VALUE_IS_NARROW : 0));
    if (operand->kind == OPERAND_MEMORY)
        state_store(step->emulator, step->address, operand->size, is_slot(step->op), value);
    else if (operand->kind == OPERAND_REGISTER && operand->number != NO_REGISTER)
        step->registers[operand->number] = value;
}

static void compare(StepContext *step, WalkValue left, WalkValue right)
{
    step->emulator->state.compared = (CompareOperands){left, right, (uint8_t)step->size};
}

static void set_result(StepContext *step, WalkValue value)
{
    write_operand(step, 0, value);
    if (step->op->leaves_flags)
        compare(step, value, (WalkValue){0});
}

/* ---- Integers ---- */

/* What has lost its high bits is a hash or a random number. */
static WalkValue wrapped(const StepContext *step, WalkValue value, Wide exact)
{
    if (step->size < 4)
        return value;
    int64_t kept = value_signed(value.bits, step->size);
    int64_t large = INT64_C(1) << (8 * (step->size < 8 ? step->size : 8) - 8);
    if (kept != exact && (Wide)value_cut(value.bits, step->size) != exact &&
        (kept > large || kept < -large))
        value.origins |= FIELD_UNNAMED;
    return value;
}

static WalkValue multiply(const StepContext *step, WalkValue a, WalkValue b)
{
    return wrapped(step, combine(a, b, a.bits * b.bits),
                   (Wide)value_signed(a.bits, step->size) * value_signed(b.bits, step->size));
}

static void multiply_wide(StepContext *step, WalkValue factor, bool is_signed)
{
    unsigned size = step->size;
    WalkValue other = step->registers[RAX];
    UnsignedWide product =
        is_signed
            ? (UnsignedWide)((Wide)value_signed(other.bits, size) * value_signed(factor.bits, size))
            : (UnsignedWide)value_cut(other.bits, size) * factor.bits;
    step->registers[RAX] =
        combine(other, factor, value_cut((uint64_t)product, size < 2 ? 2 : size));
    if (size > 1)
        step->registers[RDX] =
            combine(other, factor, value_cut((uint64_t)(product >> 8 * size), size));
}

static void divide(StepContext *step, WalkValue divisor, bool is_signed)
{
    WalkValue dividend = step->registers[RAX];
    unsigned size = step->size;
    uint64_t a = value_cut(dividend.bits, size), b = divisor.bits ? divisor.bits : 1;
    bool is_negative = is_signed && value_signed(a, size) < 0 && !value_is_unknown(dividend);
    a = is_negative ? value_cut(-a, size) : a;
    step->registers[RAX] =
        combine(dividend, divisor, value_cut(is_negative ? -(a / b) : a / b, size));
    step->registers[RDX] =
        combine(dividend, divisor, value_cut(is_negative ? -(a % b) : a % b, size));
}

static bool has_data(const StepContext *step, WalkValue value)
{
    return value_is_unknown(value) && value.origins & step->synthetic->arrays;
}

/* Data is made small, so that it can serve as an index. Its high bits are made up on demand. */
static uint64_t with_high_bits(const StepContext *step, WalkValue value)
{
    return has_data(step, value) && value.bits < 2 * (uint64_t)step->synthetic->size
               ? value_cut(value_hash(value.bits, 0), step->size)
               : value.bits;
}

/* The sign of data is as good as the outcome of a comparison. */
static WalkValue shift_right(const StepContext *step, WalkValue value, WalkValue by, bool is_signed)
{
    unsigned width = 8 * step->size, count = by.bits % (width > 32 ? 64 : 32);
    uint64_t bits = count >= 16 ? with_high_bits(step, value) : value.bits;
    bits = is_signed ? (uint64_t)(value_signed(bits, step->size) >> count) : bits >> count;
    if (has_data(step, value) && count == width - 1)
        return (WalkValue){bits, .flags = VALUE_IS_STEERED | VALUE_IS_BOOLEAN};
    return combine(value, by, bits);
}

static WalkValue shift_left(const StepContext *step, WalkValue value, WalkValue by)
{
    unsigned count = by.bits % (step->size > 4 ? 64 : 32);
    return wrapped(step, combine(value, by, value.bits << count),
                   (Wide)value_signed(value.bits, step->size) * ((Wide)1 << count));
}

static WalkValue rotate(const StepContext *step, WalkValue value, WalkValue by, bool left)
{
    unsigned width = 8 * step->size, count = (unsigned)(left ? by.bits : -by.bits) % width;
    return combine(value, by,
                   count ? value.bits << count | value.bits >> (width - count) : value.bits);
}

/* An input that masks data is one less than a size. */
static WalkValue mask(const StepContext *step, WalkValue a, WalkValue b)
{
    uint64_t size = (uint64_t)step->synthetic->size;
    uint64_t left = a.bits - (a.bits == size && a.origins && b.origins);
    uint64_t right = b.bits - (b.bits == size && a.origins && b.origins && left == a.bits);
    WalkValue result = combine(a, b, left & right);
    result.region = (int64_t)b.bits < 0 ? a.region : 0;
    result.flags |=
        (a.flags | b.flags) & VALUE_IS_BOOLEAN && result.bits <= 1 ? VALUE_IS_BOOLEAN : 0;
    return result;
}

static WalkValue count_bits(const StepContext *step, WalkValue value)
{
    uint64_t bits = value.bits, width = 8 * step->size;
    uint64_t top = bits ? 64 - (uint64_t)__builtin_clzll(bits) : 0;
    switch (step->op->mnemonic) {
    case ZYDIS_MNEMONIC_POPCNT:
        return combine(value, value, (uint64_t)__builtin_popcountll(bits));
    case ZYDIS_MNEMONIC_BSR:
        return combine(value, value, top - (top > 0));
    case ZYDIS_MNEMONIC_LZCNT:
        return combine(value, value, width - top);
    default:
        return combine(value, value, bits ? (uint64_t)__builtin_ctzll(bits) : width);
    }
}

/* 0 or 1. Counts and places that are moved by such an outcome can still be trusted. */
static WalkValue outcome(const StepContext *step, unsigned condition)
{
    const CompareOperands *compared = &step->emulator->state.compared;
    double rarer_odds;
    WalkValue value = {compared_randomize(step->synthetic, compared, condition, &rarer_odds)};
    uint64_t origins = compared->left.origins | compared->right.origins;
    if (compared_is_unknown(step->synthetic, compared))
        value.flags = VALUE_IS_BOOLEAN | (origins & step->synthetic->arrays ? VALUE_IS_STEERED : 0);
    return value;
}

/* The smaller or greater of two inputs comes from both, so that both may be found to be sizes. */
static WalkValue select_one(const StepContext *step, WalkValue a, WalkValue b)
{
    const CompareOperands *compared = &step->emulator->state.compared;
    uint64_t origins = compared->left.origins | compared->right.origins;
    WalkValue condition = outcome(step, step->op->condition), chosen = condition.bits ? b : a;
    chosen.flags |= condition.flags & VALUE_IS_STEERED;
    if (!(origins & step->synthetic->arrays) && compared_is_unknown(step->synthetic, compared)) {
        chosen = compared_holds(compared, step->op->condition) ? b : a;
        chosen.origins |= origins;
        chosen.flags |= VALUE_IS_UNKNOWN;
    }
    return chosen;
}

static WalkValue logic(WalkValue a, WalkValue b, uint64_t bits)
{
    WalkValue result = combine(a, b, bits);
    result.flags |= bits <= 1 ? (a.flags | b.flags) & VALUE_IS_BOOLEAN : 0;
    return result;
}

static bool names_one_register(const Op *op)
{
    return op->operands[0].kind == OPERAND_REGISTER && op->operands[1].kind == OPERAND_REGISTER &&
           op->operands[0].number == op->operands[1].number;
}

static void test_bits(StepContext *step, WalkValue bits)
{
    compare(step, bits, (WalkValue){0});
    step->emulator->state.compared.is_mask = true;
}

/* `value`, as a mask of one high bit sees it. */
static WalkValue tested(const StepContext *step, WalkValue value, WalkValue by)
{
    if (by.bits > UINT16_MAX && !by.origins && __builtin_popcountll(by.bits) == 1)
        value.bits = with_high_bits(step, value);
    return value;
}

static WalkValue subtract(WalkValue a, WalkValue b)
{
    WalkValue difference = combine(a, b, a.bits - b.bits);
    difference.region = b.region ? 0 : a.region;
    return difference;
}

/* Instructions that set the flags in a way of their own. Returns false for any other. */
static bool run_comparing(StepContext *step, WalkValue a, WalkValue b)
{
    switch (step->op->mnemonic) {
    case ZYDIS_MNEMONIC_SUB:
        write_operand(step, 0, subtract(a, b));
        /* fall through */
    case ZYDIS_MNEMONIC_CMP:
        compare(step, a, b);
        return true;
    case ZYDIS_MNEMONIC_TEST:
        if (names_one_register(step->op))
            compare(step, a, (WalkValue){0});
        else
            test_bits(step, mask(step, tested(step, a, b), tested(step, b, a)));
        return true;
    case ZYDIS_MNEMONIC_AND:
        write_operand(step, 0, mask(step, a, b));
        test_bits(step, mask(step, a, b));
        return true;
    case ZYDIS_MNEMONIC_BT:
        test_bits(step, (WalkValue){0});
        step->emulator->state.compared.right = combine(
            a, b, (b.bits % 64 >= 16 ? with_high_bits(step, a) : a.bits) >> b.bits % 64 & 1);
        return true;
    case ZYDIS_MNEMONIC_COMISS:
    case ZYDIS_MNEMONIC_COMISD:
    case ZYDIS_MNEMONIC_UCOMISS:
    case ZYDIS_MNEMONIC_UCOMISD:
    case ZYDIS_MNEMONIC_VCOMISS:
    case ZYDIS_MNEMONIC_VCOMISD:
    case ZYDIS_MNEMONIC_VUCOMISS:
    case ZYDIS_MNEMONIC_VUCOMISD:
    case ZYDIS_MNEMONIC_FCOMI:
    case ZYDIS_MNEMONIC_FCOMIP:
    case ZYDIS_MNEMONIC_FUCOMI:
    case ZYDIS_MNEMONIC_FUCOMIP:
        a.flags |= VALUE_IS_UNKNOWN;
        step->emulator->state.compared = (CompareOperands){a, b, 8, .is_float = true};
        return true;
    default:
        return false;
    }
}

/* Instructions with one result. Returns false for any other. */
static bool compute(const StepContext *step, WalkValue a, WalkValue b, WalkValue *result)
{
    const Op *op = step->op;
    bool has_three = op->visible_operands == 3;
    WalkValue x = has_three ? b : a, y = has_three ? read_operand(step, 2) : b, carry;
    switch (op->mnemonic) {
    case ZYDIS_MNEMONIC_LEA:
        *result = step->address;
        break;
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE:
    case ZYDIS_MNEMONIC_CWDE:
    case ZYDIS_MNEMONIC_CBW:
        *result = b;
        result->bits = has_data(step, b) && op->operands[1].size < 4
                           ? b.bits
                           : (uint64_t)value_signed(b.bits, op->operands[1].size);
        break;
    case ZYDIS_MNEMONIC_CDQ:
    case ZYDIS_MNEMONIC_CQO:
        *result = combine(b, b, value_signed(b.bits, op->operands[1].size) < 0 ? UINT64_MAX : 0);
        break;
    case ZYDIS_MNEMONIC_ADD:
        *result = add(a, b, a.bits + b.bits);
        break;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        *result =
            add(a, (WalkValue){0}, a.bits + (op->mnemonic == ZYDIS_MNEMONIC_INC ? 1 : UINT64_MAX));
        break;
    case ZYDIS_MNEMONIC_ADC:
        carry = outcome(step, IF_BELOW);
        *result = add(add(a, b, 0), carry, a.bits + b.bits + carry.bits);
        break;
    case ZYDIS_MNEMONIC_SBB:
        carry = outcome(step, IF_BELOW);
        *result = subtract(names_one_register(op) ? (WalkValue){0} : subtract(a, b), carry);
        break;
    case ZYDIS_MNEMONIC_NEG:
    case ZYDIS_MNEMONIC_NOT:
        *result = combine(a, a, ~a.bits + (op->mnemonic == ZYDIS_MNEMONIC_NEG));
        break;
    case ZYDIS_MNEMONIC_OR:
        *result = logic(a, b, a.bits | b.bits);
        break;
    case ZYDIS_MNEMONIC_XOR:
        *result = logic(a, b, a.bits ^ b.bits);
        break;
    case ZYDIS_MNEMONIC_ANDN:
        *result = combine(x, y, ~x.bits & y.bits);
        break;
    case ZYDIS_MNEMONIC_IMUL:
        *result = multiply(step, x, y);
        break;
    case ZYDIS_MNEMONIC_SHL:
    case ZYDIS_MNEMONIC_SHLX:
        *result = shift_left(step, x, y);
        break;
    case ZYDIS_MNEMONIC_SHR:
    case ZYDIS_MNEMONIC_SHRX:
        *result = shift_right(step, x, y, false);
        break;
    case ZYDIS_MNEMONIC_SAR:
    case ZYDIS_MNEMONIC_SARX:
        *result = shift_right(step, x, y, true);
        break;
    case ZYDIS_MNEMONIC_ROL:
    case ZYDIS_MNEMONIC_ROR:
    case ZYDIS_MNEMONIC_RORX:
        *result = rotate(step, x, y, op->mnemonic == ZYDIS_MNEMONIC_ROL);
        break;
    default:
        return false;
    }
    return true;
}

/* ---- All else ---- */

/* With no data in it the result is the sum of its sources, so that a coordinate which is worked out
 * in floating point still moves evenly. */
static void mix(StepContext *step)
{
    const Op *op = step->op;
    WalkValue result = op->loads ? step->loaded : (WalkValue){0};
    for (uint64_t left = op->reads & ~REGISTER_BIT(FLAGS); left; left &= left - 1) {
        WalkValue source = step->registers[__builtin_ctzll(left)];
        result = combine(result, source, result.bits + source.bits);
    }
    result = (WalkValue){result.bits, result.origins, .flags = result.flags | VALUE_IS_UNKNOWN};
    if (result.origins & step->synthetic->arrays)
        result.bits = synthetic_noise(step->synthetic, result.bits + op->mnemonic, 8).bits;
    for (uint64_t left = op->writes; left; left &= left - 1)
        step->registers[__builtin_ctzll(left)] = result;
    if (op->stores)
        state_store(step->emulator, step->address, op->size, is_slot(op), result);
    if (op->leaves_flags)
        compare(step, result, (WalkValue){0});
}

static bool run_stack(StepContext *step, WalkValue value)
{
    WalkValue *top = &step->registers[RSP];
    LastAccess named = step->emulator->touched;
    if (step->op->mnemonic == ZYDIS_MNEMONIC_PUSH) {
        top->bits -= 8;
        state_store(step->emulator, *top, 4, true, value);
        step->emulator->touched = named;
    } else if (step->op->mnemonic == ZYDIS_MNEMONIC_POP) {
        write_operand(step, 0, state_load(step->emulator, *top, 8, true));
        top->bits += 8;
    }
    return step->op->mnemonic == ZYDIS_MNEMONIC_PUSH || step->op->mnemonic == ZYDIS_MNEMONIC_POP ||
           step->op->mnemonic == ZYDIS_MNEMONIC_LEAVE; /* a return restores what that would */
}

static void copy(StepContext *step)
{
    const Op *op = step->op;
    WalkValue value = read_operand(step, op->visible_operands == 3 ? 2 : 1);
    if (op->operands[1].kind == OPERAND_NUMBER && op->operands[0].size >= 4 &&
        step->synthetic->object->image.has_absolute_addresses)
        value = synthetic_constant(step->synthetic, value.bits);
    write_operand(step, 0, value);
}

static void run(StepContext *step)
{
    const Op *op = step->op;
    WalkValue a = read_operand(step, 0), b = read_operand(step, 1), result;
    if (op->clears) {
        set_result(step, (WalkValue){0});
    } else if (op->operation == OPERATION_WIDE_MULTIPLY && op->visible_operands == 1) {
        multiply_wide(step, a, op->mnemonic == ZYDIS_MNEMONIC_IMUL);
    } else if (compute(step, a, b, &result)) {
        set_result(step, result);
    } else if (run_comparing(step, a, b) || run_stack(step, a)) {
        return;
    } else if (op_is_copy(op)) {
        copy(step);
    } else if (op->category == ZYDIS_CATEGORY_CMOV) {
        write_operand(step, 0, select_one(step, a, b));
    } else if (op->category == ZYDIS_CATEGORY_SETCC) {
        write_operand(step, 0, outcome(step, op->condition));
    } else if (op->mnemonic == ZYDIS_MNEMONIC_DIV || op->mnemonic == ZYDIS_MNEMONIC_IDIV) {
        divide(step, a, op->mnemonic == ZYDIS_MNEMONIC_IDIV);
    } else if (op->operation == OPERATION_BIT_COUNT || op->operation == OPERATION_BIT_SCAN) {
        set_result(step, count_bits(step, b));
    } else if (op->mnemonic == ZYDIS_MNEMONIC_XCHG) {
        write_operand(step, 0, b);
        write_operand(step, 1, a);
    } else {
        mix(step);
    }
}

WalkValue emulator_step(Emulator *emulator, const Op *op)
{
    StepContext step = {emulator, emulator->synthetic, emulator->state.registers, op,
                        .size = op->operands[0].size};
    if (op->size > 0 && op->operation != OPERATION_STRING_STEP)
        step.address = address_of(&step);
    if (op->loads)
        step.loaded = state_load(emulator, step.address, op->size, is_slot(op));
    bool is_float_constant = op->loads && op->operands[0].number >= XMM0 &&
                             op->operands[0].kind == OPERAND_REGISTER && op->is_absolute &&
                             !step.loaded.region && !step.loaded.origins;
    step.loaded.bits = is_float_constant ? 1 : step.loaded.bits;
    if (op->operation == OPERATION_JUMP)
        return read_operand(&step, 0);
    if (op->operation != OPERATION_NOP && op->operation != OPERATION_BRANCH &&
        op->operation != OPERATION_PREFETCH && op->operation != OPERATION_STRING_STEP &&
        op->operation != OPERATION_ZERO_UPPER)
        run(&step);
    if ((op->reads | op->writes) >> XMM0 & UINT32_MAX)
        lanes_follow(emulator, op);
    return (WalkValue){0};
}
