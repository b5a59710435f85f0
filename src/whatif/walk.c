/* Blocks and calls. */
#include "whatif/bounds.h"
#include "whatif/walker.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BITS = 6, MOST_CALLS = 64, BUDGET_FOR_EACH = 60, LEAST_BUDGET = 30000 };
enum { RED_ZONE = 128 }; /* below the stack pointer, which a function may use too */

static const uint8_t kept_by_calls[] = {RBX, RSP, RBP, 12, 13, 14, 15};

uint32_t walker_site(Walker *walker, WalkIndex *sites, const void *site,
                     const Activation *activation, size_t fresh)
{
    SiteKey key = {site, activation->context, walker->frames[walker->depth].loop};
    size_t slot = ((uintptr_t)site / 8 ^ key.context) % SITE_SLOTS;
    if (memcmp(&sites->latest[slot].key, &key, sizeof key) != 0) {
        sites->latest[slot].key = key;
        sites->latest[slot].number =
            (uint32_t)*map_slot(walker->arena, &sites->numbers, &key, sizeof key, fresh);
    }
    return sites->latest[slot].number;
}

/* ---- Accesses ---- */

static bool shares_line(Walker *walker, uint64_t address)
{
    uint64_t line = address >> LINE_BITS;
    for (size_t i = 0; i < walker->line_count && i < RECENT_LINES; i++)
        if (walker->lines[i] == line)
            return true;
    walker->lines[walker->line_count++ % RECENT_LINES] = line;
    return false;
}

/* As when a list's head lies apart from its other nodes, or two buffers are swapped. */
static void move_access(AccessFacts *access, WalkAccess *notes, LastAccess touched)
{
    access->object = touched.place.region;
    access->field = touched.place.input;
    access->first_address = touched.address.bits;
    notes->lowest = notes->highest = touched.place.address;
    for (size_t depth = 0; depth < MAX_LOOP_DEPTH; depth++)
        notes->strides[depth].run = 0;
}

/* Steps are those of the address as computed, before it is kept within a variable. */
static uint32_t follow_access(Walker *walker, const Activation *activation, const Op *op)
{
    LastAccess touched = walker->emulator.touched;
    DataPlace place = touched.place;
    if (!place.region || (place.is_scalar && (place.region == STACK_REGION || walker->depth == 0)))
        return FACTS_NONE;
    WalkTrace *trace = &walker->trace;
    uint32_t number =
        walker_site(walker, &walker->accesses, op, activation, trace->facts.accesses.count);
    if (number == trace->facts.accesses.count) {
        LIST_PUSH(walker->arena, &trace->facts.accesses,
                  (AccessFacts){op, walker->frames[walker->depth].loop, place.region, place.input,
                                EVIDENCE_ASSUMED, .is_scalar = true,
                                .first_address = touched.address.bits});
        LIST_PUSH(walker->arena, &trace->accesses, (WalkAccess){.lowest = UINT64_MAX});
    }
    WalkAccess *notes = &trace->accesses.items[number];
    AccessFacts *access = &trace->facts.accesses.items[number];
    access->address.fields |= touched.address.origins;
    access->address.is_unknown |= value_is_unknown(touched.address);
    access->is_scalar &= place.is_scalar;
    access->samples++;
    if (place.region == STACK_REGION)
        notes->stack_bytes =
            (double)(int64_t)(STACK_TOP + RED_ZONE - walker->emulator.state.registers[RSP].bits);
    notes->shared += shares_line(walker, place.address);
    if (place.region != access->object)
        move_access(access, notes, touched);
    notes->lowest = place.address < notes->lowest ? place.address : notes->lowest;
    notes->highest = place.address > notes->highest ? place.address : notes->highest;
    for (uint32_t depth = 0; depth <= walker->depth; depth++)
        stride_observe(&notes->strides[depth], walker->frames[depth].run,
                       walker->frames[depth].iteration, touched.address.bits);
    return number;
}

/* An address of 0 would mean that the access is masked off. */
static void note_accesses(Walker *walker, const Activation *activation, const Op *op)
{
    uint32_t access = follow_access(walker, activation, op);
    uint64_t address = walker->emulator.touched.place.address;
    for (int i = 0; walker->records && i < op->loads + op->stores; i++)
        LIST_PUSH(walker->arena, &walker->trace.addresses,
                  (SampledAddress){address ? address : 1, i == 0 ? access : FACTS_NONE});
}

static double repeat_string(Walker *walker, const Op *op)
{
    WalkValue *registers = walker->emulator.state.registers;
    uint64_t bytes = op->size;
    if (op->is_repeated) {
        bytes *= value_is_unknown(registers[RCX]) ? USUAL_RUN : (uint32_t)registers[RCX].bits;
        registers[RCX] = (WalkValue){0};
    }
    registers[RDI].bits += op->writes & REGISTER_BIT(RDI) ? bytes : 0;
    registers[RSI].bits += op->writes & REGISTER_BIT(RSI) ? bytes : 0;
    return (double)bytes;
}

/* ---- Calls ---- */

static bool is_active(const Activation *activation, const CodeFunction *function)
{
    for (; activation; activation = activation->caller)
        if (activation->function == function)
            return true;
    return false;
}

static void enter(Walker *walker, const Activation *caller, const CodeBlock *block,
                  const CodeFunction *callee)
{
    WalkValue *registers = walker->emulator.state.registers, kept[COUNT_OF(kept_by_calls)];
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        kept[i] = registers[kept_by_calls[i]];
    registers[RSP].bits -= block->call->is_tail ? 0 : 8;
    Activation activation = {callee, caller, value_hash(caller->context, block->last->address),
                             caller->depth + 1, walker->depth};
    walk_iteration(walker, &activation, CFG_NONE, 0);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        registers[kept_by_calls[i]] = kept[i];
}

static bool is_indirect(const CodeBlock *block)
{
    return block->last->operands[0].kind != OPERAND_NUMBER && !(block->call && block->call->name) &&
           !(block->call && block->call->function != CFG_NONE);
}

static void call(Walker *walker, const Activation *activation, const CodeBlock *block,
                 WalkValue target, BlockExecution *execution)
{
    Code *code = walker->code;
    const CodeFunction *callee = NULL;
    if (block->call->function != CFG_NONE) {
        callee = code_function(code, &code->object->cfg.functions.items[block->call->function]);
    } else if (is_indirect(block)) {
        callee = code_function_at(code, target.bits);
        execution->branch = walk_indirect(walker, activation, block, target, target.bits);
    }
    if (callee && (activation->depth == DEEPEST_CALLS || is_active(activation, callee) ||
                   (walker->options.is_shallow && callee->has_loops))) {
        walker->trace.skips_calls = true;
        callee = NULL;
    }
    execution->is_stepped_over = !callee;
    if (callee) {
        execution->next = callee->cfg->address;
        enter(walker, activation, block,
              callee); /* which may move the list that holds `execution` */
    } else {
        execution->bytes += (float)walk_library(walker, block);
    }
}

/* ---- Blocks ---- */

static uint32_t follow_table(Walker *walker, const Activation *activation, uint32_t number,
                             WalkValue target, BlockExecution *execution)
{
    size_t count, chosen = 0;
    const CodeBlock *blocks = activation->function->blocks;
    const FlowEdge *edges = code_edges(activation->function, number, &count);
    assert(count > 0);
    while (chosen < count && blocks[edges[chosen].to].cfg->address != target.bits)
        chosen++;
    for (uint64_t try = 0; try < 8 && (try == 0 ? chosen == count || value_is_unknown(target)
                                                : blocks[edges[chosen].to].is_rare);
         try++)
        chosen = value_hash(walker->emulator.touched.address.bits ^ target.bits, try) % count;
    execution->branch = walk_indirect(walker, activation, &blocks[number], target, chosen);
    return edges[chosen].to;
}

static BlockExecution *begin_block(Walker *walker, const CodeBlock *block, BlockExecution *spare)
{
    WalkTrace *trace = &walker->trace;
    *spare = (BlockExecution){
        block,      block->cfg->address + block->cfg->size, walker->frames[walker->depth].loop,
        FACTS_NONE, (uint32_t)trace->addresses.count,       .weight = 1};
    walker->followed += block->count;
    if (!walker->records)
        return spare;
    walker->recorded += block->count;
    LIST_PUSH(walker->arena, &trace->executions, *spare);
    return &trace->executions.items[trace->executions.count - 1];
}

/* Follows one block, and whatever it calls. Returns the next, or CFG_NONE after a return. */
static uint32_t walk_block(Walker *walker, const Activation *activation, uint32_t number)
{
    const CodeBlock *blocks = activation->function->blocks, *block = &blocks[number];
    BlockExecution spare, *execution = begin_block(walker, block, &spare);
    WalkValue target = {0};
    for (const Op *op = block->ops; op < block->ops + block->count; op++) {
        if (walker->synthetic->keeps_bounds)
            bounds_observe(&walker->trace, execution->loop, op, walker->emulator.state.registers);
        target = emulator_step(&walker->emulator, op);
        if (op->loads || op->stores)
            note_accesses(walker, activation, op);
        else if (op->operation == OPERATION_STRING_STEP)
            execution->bytes += (float)repeat_string(walker, op);
    }
    uint32_t next = block->next != CFG_NONE ? block->next : block->target;
    if (block->call && block->last->operation == OPERATION_JUMP) {
        call(walker, activation, block, target, execution);
        return next;
    }
    if (block->has_table)
        next = follow_table(walker, activation, number, target, execution);
    else if (block->next != CFG_NONE && block->target != CFG_NONE)
        next = walk_branch(walker, activation, block, &execution->branch);
    if (next != CFG_NONE)
        execution->next = blocks[next].cfg->address;
    return next;
}

/* A cycle with two ways in is no loop, so it has no iterations to leave out, and may use up the
 * budget of instructions.
 */
uint32_t walk_iteration(Walker *walker, const Activation *activation, uint32_t cfg_loop,
                        uint32_t block)
{
    const CfgFunction *cfg = activation->function->cfg;
    uint32_t header = cfg_loop == CFG_NONE ? CFG_NONE : block;
    do {
        uint32_t own = cfg->blocks.items[block].loop;
        walker->trace.is_cut |=
            walker->followed > LEAST_BUDGET + BUDGET_FOR_EACH * walker->options.sample ||
            (own != cfg_loop && walker->depth + 1 == MAX_LOOP_DEPTH);
        if (walker->trace.is_cut)
            return CFG_NONE;
        while (own != cfg_loop && cfg->loops.items[own].parent != cfg_loop)
            own = cfg->loops.items[own].parent;
        block = own == cfg_loop ? walk_block(walker, activation, block)
                                : walk_loop(walker, activation, own);
    } while (block != CFG_NONE && block != header &&
             (cfg_loop == CFG_NONE || cfg_loop_holds(cfg, cfg_loop, block)));
    return block;
}

/* A brief function is called again and again, with other data each time. */
WalkTrace walk_function(Arena *arena, Code *code, const CodeFunction *function,
                        const Signature *signature, SyntheticInputs *synthetic, WalkOptions options)
{
    Walker *walker = heap_alloc(1, sizeof *walker);
    walker->arena = arena;
    walker->code = code;
    walker->synthetic = walker->emulator.synthetic = synthetic;
    walker->options = options;
    walker->records = true;
    LIST_PUSH(arena, &walker->trace.facts.loops,
              (LoopFacts){.function = function, .cfg_loop = CFG_NONE});
    LIST_PUSH(arena, &walker->trace.loops, (WalkLoop){0});
    WalkFrame *calls = &walker->frames[0];
    calls->run = ++walker->runs;
    do {
        synthetic->call = calls->iteration;
        walker->line_count = 0;
        emulator_enter(&walker->emulator, signature);
        walk_iteration(walker, &(Activation){function}, CFG_NONE, 0);
    } while (++calls->iteration < MOST_CALLS && walker->recorded < options.sample &&
             !walker->skips && !walker->trace.is_cut);
    WalkTrace trace = walker->trace;
    for (size_t i = 0; i < trace.executions.count; i++)
        trace.executions.items[i].weight /= (double)calls->iteration;
    free(walker);
    trace_finish(&trace);
    return trace;
}
