/* Dominators are found as Cooper, Harvey and Kennedy describe, by iterating in reverse postorder.
 * A back edge, which leads to a dominator, closes a loop, whose body is all that reaches the edge
 * without passing the header. Headers come in that order too, so an inner loop claims its blocks
 * after the outer. */
#include "binary/loops.h"

/* For each block and edge. A nest of loops takes about a step for each of its levels. */
enum { STEPS_EACH = 1000 };

typedef struct {
    CfgFunction *function;
    uint32_t *first_out, *first_in; /* where each block's edges start */
    uint32_t *sources;              /* of the incoming edges */
    uint32_t *order, count;         /* the blocks in postorder */
    uint32_t *rank;                 /* each block's place in it, or CFG_NONE */
    uint32_t *stack;
    uint64_t search;  /* numbers each search for a dominator */
    uint64_t *passed; /* the last search that passed each block */
    int64_t steps_left;
} LoopSearch;

static void index_edges(Arena *scratch, LoopSearch *finder)
{
    const CfgFunction *function = finder->function;
    size_t count = function->blocks.count;
    finder->first_out = ARENA_NEW(scratch, uint32_t, count + 1);
    finder->first_in = ARENA_NEW(scratch, uint32_t, count + 2);
    finder->sources = ARENA_NEW(scratch, uint32_t, function->edges.count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *features = function->blocks.items[i].features;
        function->blocks.items[i].first_edge = finder->first_out[i];
        finder->first_out[i + 1] = finder->first_out[i] + features[FEATURE_SUCCESSORS];
        finder->first_in[i + 2] = finder->first_in[i + 1] + features[FEATURE_PREDECESSORS];
    }
    for (size_t i = 0; i < function->edges.count; i++)
        finder->sources[finder->first_in[function->edges.items[i].to + 1]++] =
            function->edges.items[i].from;
}

static void order_blocks(Arena *scratch, LoopSearch *finder)
{
    size_t count = finder->function->blocks.count, depth = 0;
    uint32_t *taken = ARENA_NEW(scratch, uint32_t, count);
    bool *seen = ARENA_NEW(scratch, bool, count);
    seen[finder->stack[depth++] = 0] = true;
    while (depth > 0) {
        uint32_t block = finder->stack[depth - 1], edge = finder->first_out[block] + taken[block]++;
        if (edge == finder->first_out[block + 1]) {
            finder->order[finder->rank[block] = finder->count++] = finder->stack[--depth];
        } else if (!seen[finder->function->edges.items[edge].to]) {
            seen[finder->stack[depth++] = finder->function->edges.items[edge].to] = true;
        }
    }
}

/* `a` is this search's answer so far, and so dominates every block that the search has passed. */
static uint32_t common_dominator(LoopSearch *finder, uint32_t a, uint32_t b)
{
    const CfgBlock *blocks = finder->function->blocks.items;
    for (; a != b && finder->passed[b] != finder->search; finder->steps_left--) {
        if (finder->rank[a] < finder->rank[b]) {
            a = blocks[a].dominator;
        } else {
            finder->passed[b] = finder->search;
            b = blocks[b].dominator;
        }
    }
    return a;
}

static bool find_dominators(LoopSearch *finder)
{
    CfgBlock *blocks = finder->function->blocks.items;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = finder->count - 1; i-- > 0;) {
            uint32_t block = finder->order[i], dominator = CFG_NONE;
            finder->search++;
            finder->steps_left -= finder->first_in[block + 1] - finder->first_in[block];
            if (finder->steps_left < 0)
                return false;
            for (uint32_t in = finder->first_in[block]; in < finder->first_in[block + 1]; in++) {
                uint32_t source = finder->sources[in];
                if (source == 0 || blocks[source].dominator != CFG_NONE)
                    dominator = dominator == CFG_NONE ? source
                                                      : common_dominator(finder, dominator, source);
            }
            changed |= blocks[block].dominator != dominator;
            blocks[block].dominator = dominator;
        }
    }
    return true;
}

/* Whether `header` dominates `block`, as it does all that its `loop` has claimed. */
static bool heads(LoopSearch *finder, uint32_t header, uint32_t loop, uint32_t block)
{
    const CfgBlock *blocks = finder->function->blocks.items;
    while (finder->rank[block] < finder->rank[header] && blocks[block].loop != loop &&
           --finder->steps_left >= 0)
        block = blocks[block].dominator;
    return block == header || blocks[block].loop == loop;
}

static void claim(LoopSearch *finder, uint32_t block, uint32_t loop, size_t *depth)
{
    finder->steps_left--;
    CfgBlock *claimed = &finder->function->blocks.items[block];
    if (claimed->loop != loop && finder->rank[block] != CFG_NONE)
        finder->stack[(*depth)++] = block;
    claimed->loop = loop;
}

static void find_loop(Arena *arena, LoopSearch *finder, uint32_t header)
{
    CfgFunction *function = finder->function;
    uint32_t loop = (uint32_t)function->loops.count, parent = function->blocks.items[header].loop;
    size_t depth = 0;
    for (uint32_t in = finder->first_in[header]; in < finder->first_in[header + 1]; in++) {
        uint32_t source = finder->sources[in];
        if (!heads(finder, header, loop, source))
            continue;
        function->blocks.items[header].loop = loop;
        claim(finder, source, loop, &depth);
    }
    if (function->blocks.items[header].loop != loop)
        return;
    uint32_t level = parent == CFG_NONE ? 1 : function->loops.items[parent].depth + 1;
    LIST_PUSH(arena, &function->loops, (CfgLoop){header, parent, level});
    while (depth > 0) {
        uint32_t block = finder->stack[--depth];
        for (uint32_t in = finder->first_in[block]; in < finder->first_in[block + 1]; in++)
            claim(finder, finder->sources[in], loop, &depth);
    }
}

bool loops_find(Arena *arena, Arena *scratch, CfgFunction *function)
{
    size_t count = function->blocks.count;
    LoopSearch finder = {function,
                         .order = ARENA_NEW(scratch, uint32_t, count),
                         .rank = ARENA_NEW(scratch, uint32_t, count),
                         .stack = ARENA_NEW(scratch, uint32_t, count),
                         .passed = ARENA_NEW(scratch, uint64_t, count),
                         .steps_left = STEPS_EACH * (int64_t)(count + function->edges.count)};
    for (size_t i = 0; i < count; i++)
        finder.rank[i] = function->blocks.items[i].dominator = function->blocks.items[i].loop =
            CFG_NONE;
    index_edges(scratch, &finder);
    order_blocks(scratch, &finder);
    if (!find_dominators(&finder))
        return false;
    for (uint32_t i = finder.count; i-- > 0 && finder.steps_left >= 0;) {
        LIST_PUSH(arena, &function->order, finder.order[i]);
        find_loop(arena, &finder, finder.order[i]);
    }
    for (CfgBlock *block = function->blocks.items; block < function->blocks.items + count; block++)
        if (block->loop != CFG_NONE)
            block->features[FEATURE_LOOP_DEPTH] = function->loops.items[block->loop].depth;
    return finder.steps_left >= 0;
}
