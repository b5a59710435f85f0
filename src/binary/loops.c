/* Dominators are found as Cooper, Harvey and Kennedy describe, by iterating in reverse postorder.
 * An edge to a dominator closes a loop, whose body is all that reaches the edge without passing the
 * header. Headers come in that order too, so an inner loop claims its blocks after the outer. */
#include "binary/loops.h"

/* For each block and edge. A nest of loops takes about a step for each of its levels. */
enum { STEPS_EACH = 1000 };

typedef struct {
    CfgFunction *function;
    uint32_t *first_out, *first_in,
        *sources;           /* where each block's edges start; those that come in */
    uint32_t *order, count; /* the blocks in postorder */
    uint32_t *rank;         /* each block's place in it, or CFG_NONE */
    uint32_t *stack;
    uint64_t search, *passed; /* numbers each search for a dominator; the last to pass each block */
    int64_t steps_left;
} Walk;

static void index_edges(Arena *scratch, Walk *walk)
{
    const CfgFunction *function = walk->function;
    size_t count = function->blocks.count;
    walk->first_out = ARENA_NEW(scratch, uint32_t, count + 1);
    walk->first_in = ARENA_NEW(scratch, uint32_t, count + 2);
    walk->sources = ARENA_NEW(scratch, uint32_t, function->edges.count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *features = function->blocks.items[i].features;
        function->blocks.items[i].first_edge = walk->first_out[i];
        walk->first_out[i + 1] = walk->first_out[i] + features[FEATURE_SUCCESSORS];
        walk->first_in[i + 2] = walk->first_in[i + 1] + features[FEATURE_PREDECESSORS];
    }
    for (size_t i = 0; i < function->edges.count; i++)
        walk->sources[walk->first_in[function->edges.items[i].to + 1]++] =
            function->edges.items[i].from;
}

static void order_blocks(Arena *scratch, Walk *walk)
{
    size_t count = walk->function->blocks.count, depth = 0;
    uint32_t *taken = ARENA_NEW(scratch, uint32_t, count);
    bool *seen = ARENA_NEW(scratch, bool, count);
    seen[walk->stack[depth++] = 0] = true;
    while (depth > 0) {
        uint32_t block = walk->stack[depth - 1], edge = walk->first_out[block] + taken[block]++;
        if (edge == walk->first_out[block + 1]) {
            walk->order[walk->rank[block] = walk->count++] = walk->stack[--depth];
        } else if (!seen[walk->function->edges.items[edge].to]) {
            seen[walk->stack[depth++] = walk->function->edges.items[edge].to] = true;
        }
    }
}

/* `a` is this search's answer so far, and so dominates every block that the search has passed. */
static uint32_t common_dominator(Walk *walk, uint32_t a, uint32_t b)
{
    const CfgBlock *blocks = walk->function->blocks.items;
    for (; a != b && walk->passed[b] != walk->search; walk->steps_left--) {
        if (walk->rank[a] < walk->rank[b]) {
            a = blocks[a].dominator;
        } else {
            walk->passed[b] = walk->search;
            b = blocks[b].dominator;
        }
    }
    return a;
}

static bool find_dominators(Walk *walk)
{
    CfgBlock *blocks = walk->function->blocks.items;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = walk->count - 1; i-- > 0;) {
            uint32_t block = walk->order[i], dominator = CFG_NONE;
            walk->search++;
            walk->steps_left -= walk->first_in[block + 1] - walk->first_in[block];
            if (walk->steps_left < 0)
                return false;
            for (uint32_t in = walk->first_in[block]; in < walk->first_in[block + 1]; in++) {
                uint32_t source = walk->sources[in];
                if (source == 0 || blocks[source].dominator != CFG_NONE)
                    dominator =
                        dominator == CFG_NONE ? source : common_dominator(walk, dominator, source);
            }
            changed |= blocks[block].dominator != dominator;
            blocks[block].dominator = dominator;
        }
    }
    return true;
}

/* Whether `header` dominates `block`, as it does all that its `loop` has claimed. */
static bool heads(Walk *walk, uint32_t header, uint32_t loop, uint32_t block)
{
    const CfgBlock *blocks = walk->function->blocks.items;
    while (walk->rank[block] < walk->rank[header] && blocks[block].loop != loop &&
           --walk->steps_left >= 0)
        block = blocks[block].dominator;
    return block == header || blocks[block].loop == loop;
}

static void claim(Walk *walk, uint32_t block, uint32_t loop, size_t *depth)
{
    walk->steps_left--;
    CfgBlock *claimed = &walk->function->blocks.items[block];
    if (claimed->loop != loop && walk->rank[block] != CFG_NONE)
        walk->stack[(*depth)++] = block;
    claimed->loop = loop;
}

static void find_loop(Arena *arena, Walk *walk, uint32_t header)
{
    CfgFunction *function = walk->function;
    uint32_t loop = (uint32_t)function->loops.count, parent = function->blocks.items[header].loop;
    size_t depth = 0;
    for (uint32_t in = walk->first_in[header]; in < walk->first_in[header + 1]; in++) {
        uint32_t source = walk->sources[in];
        if (!heads(walk, header, loop, source))
            continue;
        function->blocks.items[header].loop = loop;
        claim(walk, source, loop, &depth);
    }
    if (function->blocks.items[header].loop != loop)
        return;
    uint32_t level = parent == CFG_NONE ? 1 : function->loops.items[parent].depth + 1;
    LIST_PUSH(arena, &function->loops, (CfgLoop){header, parent, level});
    while (depth > 0) {
        uint32_t block = walk->stack[--depth];
        for (uint32_t in = walk->first_in[block]; in < walk->first_in[block + 1]; in++)
            claim(walk, walk->sources[in], loop, &depth);
    }
}

bool loops_find(Arena *arena, Arena *scratch, CfgFunction *function)
{
    size_t count = function->blocks.count;
    Walk walk = {function,
                 .order = ARENA_NEW(scratch, uint32_t, count),
                 .rank = ARENA_NEW(scratch, uint32_t, count),
                 .stack = ARENA_NEW(scratch, uint32_t, count),
                 .passed = ARENA_NEW(scratch, uint64_t, count),
                 .steps_left = STEPS_EACH * (int64_t)(count + function->edges.count)};
    for (size_t i = 0; i < count; i++)
        walk.rank[i] = function->blocks.items[i].dominator = function->blocks.items[i].loop =
            CFG_NONE;
    index_edges(scratch, &walk);
    order_blocks(scratch, &walk);
    if (!find_dominators(&walk))
        return false;
    for (uint32_t i = walk.count; i-- > 0 && walk.steps_left >= 0;) {
        LIST_PUSH(arena, &function->order, walk.order[i]);
        find_loop(arena, &walk, walk.order[i]);
    }
    for (CfgBlock *block = function->blocks.items; block < function->blocks.items + count; block++)
        if (block->loop != CFG_NONE)
            block->features[FEATURE_LOOP_DEPTH] = function->loops.items[block->loop].depth;
    return walk.steps_left >= 0;
}
