/* Blocks and calls. */
#include "whatif/bounds.h"
#include "whatif/walker.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BITS = 6, MOST_CALLS = 64, FUEL_FOR_EACH = 60, LEAST_FUEL = 30000 };
enum { RED_ZONE = 128 }; /* below the stack pointer, which a function may use too */

static const uint8_t kept_by_calls[] = {RBX, RSP, RBP, 12, 13, 14, 15};

uint32_t walker_site(Walker *walker, WalkIndex *sites, const void *site,
                     const Activation *activation, size_t fresh)
{
    SiteKey key = {site, activation->context, walker->frames[walker->depth].nest};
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
static void move_stream(Stream *stream, Touched touched)
{
    stream->region = touched.place.region;
    stream->input = touched.place.input;
    stream->first = touched.address.bits;
    stream->lowest = stream->highest = touched.place.address;
    for (size_t depth = 0; depth < DEEPEST_NEST; depth++)
        stream->motions[depth].run = 0;
}

/* Steps are those of the address as computed, before it is kept within a variable. */
static uint32_t follow_stream(Walker *walker, const Activation *activation, const Op *op)
{
    Touched touched = walker->emulator.touched;
    DataPlace place = touched.place;
    if (!place.region || (place.is_single && (place.region == STACK_REGION || walker->depth == 0)))
        return TRACE_NONE;
    WalkTrace *trace = &walker->trace;
    uint32_t number = walker_site(walker, &walker->streams, op, activation, trace->streams.count);
    if (number == trace->streams.count)
        LIST_PUSH(walker->arena, &trace->streams,
                  (Stream){op, walker->frames[walker->depth].nest, place.region, place.input,
                           .is_single = true, .first = touched.address.bits, .lowest = UINT64_MAX});
    Stream *stream = &trace->streams.items[number];
    stream->origins |= touched.address.origins;
    stream->flags |= touched.address.flags;
    stream->is_single &= place.is_single;
    stream->seen++;
    if (place.region == STACK_REGION)
        stream->stack_bytes =
            (double)(int64_t)(STACK_TOP + RED_ZONE - walker->emulator.state.registers[RSP].bits);
    stream->shared += shares_line(walker, place.address);
    if (place.region != stream->region)
        move_stream(stream, touched);
    stream->lowest = place.address < stream->lowest ? place.address : stream->lowest;
    stream->highest = place.address > stream->highest ? place.address : stream->highest;
    for (uint32_t depth = 0; depth <= walker->depth; depth++)
        motion_observe(&stream->motions[depth], walker->frames[depth].run,
                       walker->frames[depth].round, touched.address.bits);
    return number;
}

/* An address of 0 would mean that the access is masked off. */
static void note_accesses(Walker *walker, const Activation *activation, const Op *op)
{
    uint32_t stream = follow_stream(walker, activation, op);
    uint64_t address = walker->emulator.touched.place.address;
    for (int i = 0; walker->records && i < op->loads + op->stores; i++)
        LIST_PUSH(walker->arena, &walker->trace.references,
                  (Reference){address ? address : 1, i == 0 ? stream : TRACE_NONE});
}

static double repeat_string(Walker *walker, const Op *op)
{
    WalkValue *registers = walker->emulator.state.registers;
    uint64_t bytes = op->size;
    if (op->is_repeated) {
        bytes *= value_is_unsure(registers[RCX]) ? USUAL_RUN : (uint32_t)registers[RCX].bits;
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
    walk_round(walker, &activation, CFG_NONE, 0);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        registers[kept_by_calls[i]] = kept[i];
}

static bool is_indirect(const CodeBlock *block)
{
    return block->last->operands[0].kind != OPERAND_NUMBER && !(block->call && block->call->name) &&
           !(block->call && block->call->function != CFG_NONE);
}

static void call(Walker *walker, const Activation *activation, const CodeBlock *block,
                 WalkValue target, Pass *pass)
{
    Code *code = walker->code;
    const CodeFunction *callee = NULL;
    if (block->call->function != CFG_NONE) {
        callee = code_function(code, &code->object->cfg.functions.items[block->call->function]);
    } else if (is_indirect(block)) {
        callee = code_function_at(code, target.bits);
        pass->branch = walk_indirect(walker, activation, block, target, target.bits);
    }
    if (callee && (activation->depth == DEEPEST_CALLS || is_active(activation, callee) ||
                   (walker->plan.is_shallow && callee->has_loops))) {
        walker->trace.skips_calls = true;
        callee = NULL;
    }
    pass->is_stepped_over = !callee;
    if (callee) {
        pass->next = callee->cfg->address;
        enter(walker, activation, block, callee); /* which may move the pass */
    } else {
        pass->bytes += (float)walk_library(walker, block);
    }
}

/* ---- Blocks ---- */

static uint32_t follow_table(Walker *walker, const Activation *activation, uint32_t number,
                             WalkValue target, Pass *pass)
{
    size_t count, chosen = 0;
    const CodeBlock *blocks = activation->function->blocks;
    const FlowEdge *edges = code_edges(activation->function, number, &count);
    assert(count > 0);
    while (chosen < count && blocks[edges[chosen].to].cfg->address != target.bits)
        chosen++;
    for (uint64_t try = 0; try < 8 && (try == 0 ? chosen == count || value_is_unsure(target)
                                                : blocks[edges[chosen].to].is_rare);
         try++)
        chosen = value_hash(walker->emulator.touched.address.bits ^ target.bits, try) % count;
    pass->branch = walk_indirect(walker, activation, &blocks[number], target, chosen);
    return edges[chosen].to;
}

static Pass *begin_pass(Walker *walker, const CodeBlock *block, Pass *spare)
{
    WalkTrace *trace = &walker->trace;
    *spare = (Pass){
        block,      block->cfg->address + block->cfg->size, walker->frames[walker->depth].nest,
        TRACE_NONE, (uint32_t)trace->references.count,      .weight = 1};
    walker->followed += block->count;
    if (!walker->records)
        return spare;
    walker->recorded += block->count;
    LIST_PUSH(walker->arena, &trace->passes, *spare);
    return &trace->passes.items[trace->passes.count - 1];
}

/* Follows one block, and whatever it calls. Returns the next, or CFG_NONE after a return. */
static uint32_t walk_block(Walker *walker, const Activation *activation, uint32_t number)
{
    const CodeBlock *blocks = activation->function->blocks, *block = &blocks[number];
    Pass spare, *pass = begin_pass(walker, block, &spare);
    WalkValue target = {0};
    for (const Op *op = block->ops; op < block->ops + block->count; op++) {
        if (walker->synthetic->keeps_bounds)
            bounds_observe(&walker->trace, pass->nest, op, walker->emulator.state.registers);
        target = emulator_step(&walker->emulator, op);
        if (op->loads || op->stores)
            note_accesses(walker, activation, op);
        else if (op->operation == OPERATION_STRING_STEP)
            pass->bytes += (float)repeat_string(walker, op);
    }
    uint32_t next = block->next != CFG_NONE ? block->next : block->target;
    if (block->call && block->last->operation == OPERATION_JUMP) {
        call(walker, activation, block, target, pass);
        return next;
    }
    if (block->has_table)
        next = follow_table(walker, activation, number, target, pass);
    else if (block->next != CFG_NONE && block->target != CFG_NONE)
        next = walk_branch(walker, activation, block, &pass->branch);
    if (next != CFG_NONE)
        pass->next = blocks[next].cfg->address;
    return next;
}

/* A cycle with two ways in is no loop, so it has no rounds to leave out, and may use up the fuel.
 */
uint32_t walk_round(Walker *walker, const Activation *activation, uint32_t loop, uint32_t block)
{
    const CfgFunction *cfg = activation->function->cfg;
    uint32_t header = loop == CFG_NONE ? CFG_NONE : block;
    do {
        uint32_t own = cfg->blocks.items[block].loop;
        walker->trace.is_cut |=
            walker->followed > LEAST_FUEL + FUEL_FOR_EACH * walker->plan.sample ||
            (own != loop && walker->depth + 1 == DEEPEST_NEST);
        if (walker->trace.is_cut)
            return CFG_NONE;
        while (own != loop && cfg->loops.items[own].parent != loop)
            own = cfg->loops.items[own].parent;
        block = own == loop ? walk_block(walker, activation, block)
                            : walk_loop(walker, activation, own);
    } while (block != CFG_NONE && block != header &&
             (loop == CFG_NONE || cfg_loop_holds(cfg, loop, block)));
    return block;
}

/* A brief function is called again and again, with other data each time. */
WalkTrace walk_function(Arena *arena, Code *code, const CodeFunction *function,
                        const Signature *signature, SyntheticInputs *synthetic, WalkPlan plan)
{
    Walker *walker = heap_alloc(1, sizeof *walker);
    walker->arena = arena;
    walker->code = code;
    walker->synthetic = walker->emulator.synthetic = synthetic;
    walker->plan = plan;
    walker->records = true;
    LIST_PUSH(arena, &walker->trace.nests, (Nest){.function = function, .loop = CFG_NONE});
    WalkFrame *calls = &walker->frames[0];
    calls->run = ++walker->runs;
    do {
        synthetic->call = calls->round;
        walker->line_count = 0;
        emulator_enter(&walker->emulator, signature);
        walk_round(walker, &(Activation){function}, CFG_NONE, 0);
    } while (++calls->round < MOST_CALLS && walker->recorded < plan.sample && !walker->leaps &&
             !walker->trace.is_cut);
    WalkTrace trace = walker->trace;
    for (size_t i = 0; i < trace.passes.count; i++)
        trace.passes.items[i].weight /= (double)calls->round;
    free(walker);
    trace_finish(&trace);
    return trace;
}
