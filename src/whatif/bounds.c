#include "whatif/bounds.h"

#include "whatif/miss_model.h"

#include <math.h>

enum { DEEPEST_MEMBER = 16, WORD_BITS = 64, USUAL_WORD_BITS = 32, SHORTEST_ROW = 8 };
static const double nearly_all = 0.95;

/* ---- A loop's instructions ---- */

typedef LIST(const Op *) LoopOps;

static LoopOps list_ops(Arena *arena, const LoopFacts *loop)
{
    LoopOps ops = {0};
    const CfgFunction *cfg = loop->function->cfg;
    for (uint32_t i = 0; i < cfg->blocks.count; i++) {
        const CodeBlock *block = &loop->function->blocks[i];
        for (uint32_t j = 0; j < block->count && cfg_loop_holds(cfg, loop->cfg_loop, i); j++)
            LIST_PUSH(arena, &ops, &block->ops[j]);
    }
    return ops;
}

static bool runs_each_iteration(const WalkTrace *trace, uint32_t loop, const Op *op)
{
    double executions = 0;
    EACH_EXECUTION(execution, trace)
        if (execution->loop == loop && execution->block->ops->address <= op->address &&
            op->address <= execution->block->last->address)
            executions += execution->weight;
    return executions >= nearly_all * trace->facts.loops.items[loop].iterations;
}

static uint64_t address_registers(const Op *op)
{
    return (REGISTER_BIT(op->base) | REGISTER_BIT(op->index)) & ~REGISTER_BIT(NO_REGISTER);
}

static bool is_shift(const Op *op)
{
    switch (op->mnemonic) {
    case ZYDIS_MNEMONIC_SHL:
    case ZYDIS_MNEMONIC_SHR:
    case ZYDIS_MNEMONIC_SAR:
    case ZYDIS_MNEMONIC_SHLX:
    case ZYDIS_MNEMONIC_SHRX:
    case ZYDIS_MNEMONIC_SARX:
        return true;
    default:
        return false;
    }
}

/* ---- Arrays ---- */

/* The array among the members of `type` that holds `offset`, and in which a step of `stride` stays.
 * One element at the end of a struct stands for any number. */
static double member_bytes(const Type *type, uint64_t offset, double stride)
{
    for (int depth = 0; depth < DEEPEST_MEMBER && type->size > 0; depth++) {
        const Member *found = NULL;
        offset %= type->size;
        for (const Member *member = type->members.items;
             member < type->members.items + type->members.count; member++)
            if (offset - member->offset < member->type->size &&
                (!found || member->type->size > found->type->size))
                found = member;
        if (!found)
            break;
        type = found->type;
        offset -= found->offset;
        if (type->kind == TYPE_ARRAY && type->size > type->target->size)
            return stride < (double)type->size ? (double)type->size : INFINITY;
    }
    return INFINITY;
}

/* Of a local array only the frame that holds it is known. */
static double array_bytes(const WalkTrace *trace, const SyntheticInputs *synthetic,
                          const AccessFacts *access, double stride)
{
    const DataRegion *region = &synthetic->regions.items[access->object];
    double stack_bytes = trace_access_notes(trace, access)->stack_bytes;
    if (access->object == STACK_REGION)
        return stack_bytes > 0 ? exp2(floor(log2(stack_bytes))) : INFINITY;
    double member = member_bytes(region->element, access->first_address - region->base, stride);
    return region->size > 0 ? fmin(member, (double)region->size) : member;
}

/* The loop at `depth` stays within the row by which a loop around it moves on. */
static double row_bytes(const WalkTrace *trace, const SyntheticInputs *synthetic,
                        const AccessFacts *access, uint32_t depth)
{
    double stride = access->strides[depth], bytes = array_bytes(trace, synthetic, access, stride);
    for (uint32_t outer = 1; outer < depth && isfinite(bytes); outer++)
        if (access->strides[outer] >= SHORTEST_ROW * stride)
            bytes = fmin(bytes, access->strides[outer]);
    return bytes;
}

/* Accesses to an array of structs are a whole number of structs apart. */
double bounds_of_scatter(const WalkTrace *trace, const SyntheticInputs *synthetic,
                         const AccessFacts *access)
{
    const DataRegion *region = &synthetic->regions.items[access->object];
    uint64_t size = synthetic_element_size(region);
    double stack_bytes = trace_access_notes(trace, access)->stack_bytes;
    if (access->object == STACK_REGION)
        return stack_bytes > 0 ? stack_bytes : INFINITY;
    bool stays_inside = region->element->kind == TYPE_STRUCT && !region->is_array && size > 0 &&
                        access->span % size != 0;
    return stays_inside ? (double)size : INFINITY;
}

static bool only_counts(const Op *op)
{
    switch (op->mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_SHL:
    case ZYDIS_MNEMONIC_IMUL:
        return true;
    default:
        return op_is_copy(op) && op->mnemonic != ZYDIS_MNEMONIC_MOVZX;
    }
}

/* Follows the registers that an access's address is made from, backwards through a loop. */
typedef struct {
    const WalkTrace *trace;
    uint32_t loop;
    const Op *access;
    uint64_t written; /* anywhere in the loop */
    bool may_wrap;
} AddressSlice;

/* The registers that the address needs before `block`, if it needs these after it. */
static uint64_t slice_block(AddressSlice *slice, const CodeBlock *block, uint64_t needed)
{
    for (uint32_t i = block->count; i-- > 0;) {
        const Op *op = &block->ops[i];
        if (op->writes & needed & ~REGISTER_BIT(RSP)) {
            uint64_t reads = op->reads | address_registers(op);
            bool restarts = op->clears || (op_is_copy(op) && !(reads & slice->written));
            slice->may_wrap |=
                op->loads ||
                (restarts ? !runs_each_iteration(slice->trace, slice->loop, op) : !only_counts(op));
            needed = (needed & ~op->writes) | reads;
        }
        needed |= op == slice->access ? address_registers(op) : 0;
    }
    return needed;
}

/* A sample is too short to see a ring wrap around, so the code is asked: the address comes only
 * from counting that goes on from iteration to iteration, and nothing sets it back in just some of
 * them. */
static bool never_wraps(const WalkTrace *trace, uint32_t number, const LoopOps *ops,
                        const Op *access)
{
    const LoopFacts *loop = &trace->facts.loops.items[number];
    const CfgFunction *cfg = loop->function->cfg;
    AddressSlice slice = {trace, number, access};
    for (size_t i = 0; i < ops->count; i++)
        slice.written |= ops->items[i]->writes & ~REGISTER_BIT(RSP);
    Arena scratch = {0};
    uint64_t *before = ARENA_NEW(&scratch, uint64_t, cfg->blocks.count);
    uint64_t *after = ARENA_NEW(&scratch, uint64_t, cfg->blocks.count);
    for (bool has_grown = true; has_grown && !slice.may_wrap;) {
        has_grown = false;
        for (uint32_t i = 0; i < cfg->blocks.count; i++)
            if (cfg_loop_holds(cfg, loop->cfg_loop, i))
                before[i] = slice_block(&slice, &loop->function->blocks[i], after[i]);
        for (size_t i = 0; i < cfg->edges.count; i++) {
            FlowEdge edge = cfg->edges.items[i];
            has_grown |= (before[edge.to] & ~after[edge.from]) != 0;
            after[edge.from] |= before[edge.to];
        }
    }
    bool moves_on = before[cfg->loops.items[loop->cfg_loop].header] & slice.written;
    arena_free(&scratch);
    return moves_on && !slice.may_wrap;
}

static double trips_in_arrays(const WalkTrace *trace, const SyntheticInputs *synthetic,
                              uint32_t number, const LoopOps *ops)
{
    const LoopFacts *loop = &trace->facts.loops.items[number];
    double most = INFINITY;
    EACH_ACCESS(access, &trace->facts) {
        double stride = access->strides[loop->depth];
        if (!loop_is_within(&trace->facts, access->loop, number) || stride < 1 || isinf(stride) ||
            access->op->operation == OPERATION_PREFETCH || access->address.is_unknown)
            continue;
        double iterations = ceil(row_bytes(trace, synthetic, access, loop->depth) / stride);
        if (iterations < fmin(most, loop->trips) && never_wraps(trace, number, ops, access->op))
            most = iterations;
    }
    return most;
}

/* ---- Shifts ---- */

static bool is_same_place(const Op *a, const Op *b)
{
    return a->base == b->base && a->index == NO_REGISTER && b->index == NO_REGISTER &&
           a->displacement == b->displacement;
}

/* The nearest instruction before the one at `at`, going round the loop, that writes `bit`. */
static size_t writer_before(const LoopOps *ops, size_t at, uint64_t bit)
{
    do
        at = (at ? at : ops->count) - 1;
    while (!(ops->items[at]->writes & bit));
    return at;
}

/* Whether the one store to the variable that `load` reads is of what the shift at `at` gives. */
static bool is_stored_back(const LoopOps *ops, const Op *load, size_t at)
{
    const Op *shift = ops->items[at];
    int stores = 0;
    for (size_t i = 0; i < ops->count; i++) {
        const Op *op = ops->items[i];
        if (op->writes & address_registers(load) || op->mnemonic == ZYDIS_MNEMONIC_CALL)
            return false;
        if (!op->stores || !is_same_place(op, load))
            continue;
        uint64_t bit = shift->stores ? 0 : op->reads & REGISTER_BIT(shift->operands[0].number);
        if (op != shift && !(op_is_copy(op) && bit && writer_before(ops, i, bit) == at))
            return false;
        stores++;
    }
    return stores == 1;
}

/* Each iteration shifts the same variable, and nothing puts new bits into it. */
static bool drains(const LoopOps *ops, size_t at)
{
    const Op *shift = ops->items[at];
    if (shift->stores)
        return is_stored_back(ops, shift, at);
    uint64_t bit = REGISTER_BIT(shift->operands[0].number);
    size_t writers = 0;
    for (size_t i = 0; i < ops->count; i++)
        writers += (ops->items[i]->writes & bit) != 0;
    const Op *before = ops->items[writer_before(ops, at, bit)];
    return writers == 1 || (before->loads && op_is_copy(before) && is_stored_back(ops, before, at));
}

static double trips_in_words(const WalkTrace *trace, uint32_t loop, const LoopOps *ops)
{
    double most = INFINITY;
    for (size_t i = 0; i < ops->count; i++) {
        const Op *op = ops->items[i];
        if (is_shift(op) && op->operands[1].kind == OPERAND_NUMBER && op->number > 0 &&
            drains(ops, i) && runs_each_iteration(trace, loop, op))
            most = fmin(most, ceil(8.0 * op->operands[0].size / (double)op->number));
    }
    return most;
}

void bounds_observe(WalkTrace *trace, uint32_t loop, const Op *op, const WalkValue *registers)
{
    const Operand *count = &op->operands[op->visible_operands == 3 ? 2 : 1];
    if (!is_shift(op))
        return;
    if (count->kind == OPERAND_REGISTER && (uint32_t)registers[count->number].bits >= WORD_BITS) {
        uint64_t origins = registers[count->number].origins;
        trace->loops.items[loop].shift_origins |= origins;
        trace->exponents |= origins & (origins - 1) ? 0 : origins;
    } else if (count->kind == OPERAND_NUMBER && op->operands[0].kind == OPERAND_REGISTER &&
               op->mnemonic != ZYDIS_MNEMONIC_SHL && (op->number == 5 || op->number == 6)) {
        trace->bit_places |= registers[op->operands[0].number].origins;
    }
}

/* ---- Limits ---- */

static bool is_free_size(const SyntheticInputs *synthetic, uint64_t origins, size_t index)
{
    const SyntheticInput *input = &synthetic->inputs.items[index];
    return origins & field_bit(index) & ~FIELD_UNNAMED && input->role == ROLE_SIZE &&
           !input->is_fixed;
}

/* Makes the product of the sizes among `origins` that much smaller, and each at most `most`. */
static bool shrink(SyntheticInputs *synthetic, uint64_t origins, double factor, double most)
{
    double count = 0;
    for (size_t i = 0; i < synthetic->inputs.count; i++)
        count += is_free_size(synthetic, origins, i);
    bool has_shrunk = false;
    for (size_t i = 0; i < synthetic->inputs.count; i++) {
        if (!is_free_size(synthetic, origins, i))
            continue;
        SyntheticInput *input = &synthetic->inputs.items[i];
        double old = (double)synthetic_size_of(synthetic, input);
        double new = fmax(fmin(round(old * pow(factor, 1 / count)), most), 1);
        input->most = new < old ? (int64_t) new : input->most;
        has_shrunk |= new < old;
    }
    return has_shrunk;
}

/* The compiler may end a loop by a pointer that holds an inner loop's size too. */
static uint64_t own_bounds(const WalkTrace *trace, uint32_t number)
{
    uint64_t all = trace->loops.items[number].bound_origins, own = all;
    for (uint32_t i = number + 1; i < trace->facts.loops.count; i++)
        if (loop_is_within(&trace->facts, i, number))
            own &= ~trace->loops.items[i].bound_origins;
    return own ? own : all;
}

static bool limit_loop(const WalkTrace *trace, SyntheticInputs *synthetic, uint32_t number,
                       Arena *scratch)
{
    const LoopFacts *loop = &trace->facts.loops.items[number];
    const WalkLoop *notes = &trace->loops.items[number];
    if (shrink(synthetic, notes->bound_origins & notes->shift_origins & ~trace->bit_places, 1,
               USUAL_WORD_BITS))
        return true;
    LoopOps ops = list_ops(scratch, loop);
    double most =
        fmin(trips_in_arrays(trace, synthetic, number, &ops), trips_in_words(trace, number, &ops));
    if (loop->trips <= most + 1) /* the last test may count as an iteration */
        return false;
    if (loop->kind == TRIPS_COMPUTED)
        return shrink(synthetic, own_bounds(trace, number), most / loop->trips, INFINITY);
    size_t *limit =
        synthetic_loop_limit(synthetic, &loop->function->cfg->loops.items[loop->cfg_loop]);
    bool is_lower = most < (double)*limit;
    *limit = is_lower ? (size_t)most : *limit;
    return is_lower;
}

/* Loops often share a size, so one that has been made smaller in this walk is left alone. */
bool bounds_learn(const WalkTrace *trace, SyntheticInputs *synthetic)
{
    Arena scratch = {0};
    uint64_t shrunk = 0;
    bool has_learned = false;
    for (uint32_t i = (uint32_t)trace->facts.loops.count; i-- > 1;) {
        uint64_t origins = trace->loops.items[i].bound_origins;
        arena_reset(&scratch);
        if (!(origins & shrunk) && limit_loop(trace, synthetic, i, &scratch)) {
            shrunk |= origins;
            has_learned = true;
        }
    }
    arena_free(&scratch);
    return has_learned || shrink(synthetic, trace->exponents & ~trace->bit_places, 1,
                                 log2((double)synthetic->size));
}
