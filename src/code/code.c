#include "code/code.h"

#include "base/random.h"

enum { DEEPEST_CALL = 64 };

Code *code_open(Arena *arena, const Object *object)
{
    Code *code = ARENA_NEW(arena, Code, 1);
    *code = (Code){arena, object, ARENA_NEW(arena, CodeFunction, object->cfg.functions.count)};
    return code;
}

const FlowEdge *code_edges(const CodeFunction *function, uint32_t block, size_t *count)
{
    const CfgBlock *from = function->blocks[block].cfg;
    *count = from->features[FEATURE_SUCCESSORS];
    return *count > 0 ? function->cfg->edges.items + from->first_edge : NULL;
}

static void decode_block(Code *code, CodeFunction *function, uint32_t number)
{
    const CfgBlock *cfg = &function->cfg->blocks.items[number];
    size_t room = cfg->features[FEATURE_INSTRUCTIONS];
    Op *ops = ARENA_NEW(code->arena, Op, room + 1);
    CodeBlock *block = &function->blocks[number];
    *block = (CodeBlock){cfg, ops, ops, .next = CFG_NONE, .target = CFG_NONE};
    Decoded instruction;
    for (uint64_t at = cfg->address; block->count < room && at - cfg->address < cfg->size &&
                                     image_decode(&code->object->image, at, &instruction);
         at += instruction.zydis.length) {
        block->last = &ops[block->count];
        ops[block->count++] = op_make(&code->operations, &instruction);
        block->prefetches |= block->last->operation == OPERATION_PREFETCH;
        block->access_count += block->last->loads + block->last->stores;
    }
    size_t count;
    const FlowEdge *edges = code_edges(function, number, &count);
    for (size_t i = 0; i < count; i++) {
        *(edges[i].kind == FLOW_NEXT ? &block->next : &block->target) = edges[i].to;
        block->has_table |= edges[i].kind == FLOW_TABLE;
    }
}

static const CodeFunction *prepare(Code *code, size_t index, int depth);

static void link_call(Code *code, CodeFunction *function, const CallEdge *call, int depth)
{
    CodeBlock *block = &function->blocks[call->block];
    block->call = call;
    if (call->function == CFG_NONE)
        block->library = libc_cost_find(call->name);
    else if (depth < DEEPEST_CALL && prepare(code, call->function, depth + 1)->has_loops)
        block->loops_ahead = UINT64_C(1) << random_next(&(Random){call->block}) % 64;
    function->has_loops |= block->loops_ahead != 0;
    for (uint32_t loop = block->cfg->loop; block->loops_ahead && loop != CFG_NONE;
         loop = function->cfg->loops.items[loop].parent)
        function->holds_loops[loop] = true;
}

static bool is_header(const CfgFunction *cfg, uint32_t block)
{
    uint32_t loop = cfg->blocks.items[block].loop;
    return loop != CFG_NONE && cfg->loops.items[loop].header == block;
}

/* Goes backwards, so that a block's successors come before it, but for those that close a loop. */
static void look_ahead(CodeFunction *function, bool *seen)
{
    const CfgFunction *cfg = function->cfg;
    for (size_t i = cfg->order.count; i-- > 0;) {
        uint32_t number = cfg->order.items[i];
        CodeBlock *block = &function->blocks[number];
        size_t count;
        const FlowEdge *edges = code_edges(function, number, &count);
        bool never_returns = count > 0 || !(block->last->category == ZYDIS_CATEGORY_RET ||
                                            (block->call && block->call->is_tail));
        for (size_t j = 0; j < count; j++) {
            const CodeBlock *next = &function->blocks[edges[j].to];
            block->loops_ahead |= seen[edges[j].to] ? next->loops_ahead : 0;
            never_returns = never_returns && seen[edges[j].to] && next->never_returns;
        }
        if (is_header(cfg, number))
            block->loops_ahead |= UINT64_C(1) << block->cfg->loop % 64;
        block->never_returns = never_returns;
        block->is_rare = never_returns || block->cfg->is_cold ||
                         (block->library && block->library->kind == LIBRARY_REPORTS);
        seen[number] = true;
    }
}

static const CodeFunction *prepare(Code *code, size_t index, int depth)
{
    CodeFunction *function = &code->functions[index];
    if (function->cfg)
        return function;
    const CfgFunction *cfg = &code->object->cfg.functions.items[index];
    *function =
        (CodeFunction){cfg, ARENA_NEW(code->arena, CodeBlock, cfg->blocks.count),
                       ARENA_NEW(code->arena, bool, cfg->loops.count), cfg->loops.count > 0};
    for (uint32_t i = 0; i < cfg->blocks.count; i++)
        decode_block(code, function, i);
    for (size_t i = 0; i < cfg->loops.count; i++)
        if (cfg->loops.items[i].parent != CFG_NONE)
            function->holds_loops[cfg->loops.items[i].parent] = true;
    for (size_t i = 0; i < cfg->calls.count; i++)
        link_call(code, function, &cfg->calls.items[i], depth);
    look_ahead(function, ARENA_NEW(code->arena, bool, cfg->blocks.count));
    return function;
}

const CodeFunction *code_function(Code *code, const CfgFunction *function)
{
    return prepare(code, (size_t)(function - code->object->cfg.functions.items), 0);
}

const CodeFunction *code_function_at(Code *code, uint64_t address)
{
    const CodeRange *range = image_range_before(&code->object->image, address);
    const Cfg *cfg = &code->object->cfg;
    for (size_t i = 0; range && range->start == address && i < cfg->functions.count; i++)
        if (cfg->functions.items[i].address == address)
            return prepare(code, i, 0);
    return NULL;
}

bool code_only_compares(const CodeBlock *block)
{
    for (const Op *op = block->ops; op < block->ops + block->count; op++)
        if (op->stores)
            return false;
    return block->last->operation == OPERATION_BRANCH && block->count <= 5;
}
