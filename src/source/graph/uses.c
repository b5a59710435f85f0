/* Next-use edges: from each use of a variable to the uses that a run can meet next.
 *
 * Points are gathered into basic blocks. Within a block a use leads to the next one. From the last
 * use in a block, a breadth-first search finds the nearest blocks that use the variable; it stops
 * where the variable's life ends, and at the limits in graph.h. */
#include "source/graph/builder.h"

#include <assert.h>

typedef struct {
    Point last;
    uint32_t variable, first_use; /* its first use of that variable */
    uint32_t first_exit, exits;   /* among those of all blocks */
} FlowBlock;

typedef struct {
    uint32_t node, block;
} VariableUse;

typedef LIST(VariableUse) UseList;

typedef struct {
    GraphBuilder *builder;
    LIST(FlowBlock) blocks;
    uint32_t *block_at; /* for a point that starts a block */
    UseList *uses;      /* for each symbol: block by block, and in running order within one */
    /* The blocks that each block leads to. One more than the last block stands for none. */
    uint32_t *exits;
    uint32_t search, *last_search; /* for each block and for none, the latest that came there */
    uint32_t *queue;
} UseFinder;

static uint32_t successor_count(const Successors *successors, Point point)
{
    return successors->first[point + 1] - successors->first[point];
}

/* For each point, whether a single point leads to it, and leads nowhere else. */
static const bool *find_followers(const GraphBuilder *builder)
{
    const Successors *successors = &builder->successors;
    bool *reached = ARENA_NEW(builder->scratch, bool, point_count(builder));
    bool *follows = ARENA_NEW(builder->scratch, bool, point_count(builder));
    for (Point point = 0; point < point_count(builder); point++) {
        for (uint32_t i = successors->first[point]; i < successors->first[point + 1]; i++) {
            Point target = successors->targets[i];
            if (target == NONE)
                continue;
            follows[target] = !reached[target] && successor_count(successors, point) == 1;
            reached[target] = true;
        }
    }
    return follows;
}

static void add_block(UseFinder *finder, Point point, const bool *follows)
{
    GraphBuilder *builder = finder->builder;
    const Successors *successors = &builder->successors;
    uint32_t block = finder->block_at[point] = finder->blocks.count;
    for (;;) {
        uint32_t node = point_node(point), variable = builder->tree.items[node].variable;
        if (point == point_before(node) && variable != NONE)
            LIST_PUSH(builder->scratch, &finder->uses[variable], (VariableUse){node, block});
        bool goes_on = successor_count(successors, point) == 1;
        Point next = goes_on ? successors->targets[successors->first[point]] : NONE;
        if (next == NONE || !follows[next])
            break;
        point = next;
    }
    LIST_PUSH(builder->scratch, &finder->blocks, (FlowBlock){.last = point, .variable = NONE});
}

static void find_blocks(UseFinder *finder)
{
    const GraphBuilder *builder = finder->builder;
    const bool *follows = find_followers(builder);
    for (Point point = 0; point < point_count(builder); point++) {
        finder->block_at[point] = NONE;
        if (!follows[point] && successor_count(&builder->successors, point) > 0)
            add_block(finder, point, follows);
    }
}

static void find_exits(UseFinder *finder)
{
    const GraphBuilder *builder = finder->builder;
    const Successors *successors = &builder->successors;
    uint32_t count = 0, none = finder->blocks.count;
    for (size_t i = 0; i < none; i++) {
        FlowBlock *block = &finder->blocks.items[i];
        block->first_exit = count;
        count += block->exits = successor_count(successors, block->last);
    }
    finder->exits = ARENA_NEW(builder->scratch, uint32_t, count);
    for (size_t i = 0; i < none; i++) {
        const FlowBlock *block = &finder->blocks.items[i];
        for (uint32_t k = 0; k < block->exits; k++) {
            Point target = successors->targets[successors->first[block->last] + k];
            uint32_t next = target == NONE ? NONE : finder->block_at[target];
            finder->exits[block->first_exit + k] = next == NONE ? none : next;
        }
    }
}

/* A declaration that is met again makes a new variable, which is no use of the old one. */
static bool link_use(GraphBuilder *builder, uint32_t from, uint32_t to)
{
    if (builder->tree.items[to].creates)
        return false;
    builder_link(builder, EDGE_NEXT_USE, from, to);
    return true;
}

typedef struct {
    uint32_t budget, queued;
} SearchProgress;

/* Queues the blocks after `block` that this search has not met, at the cost of some budget. Which
 * those are is hard to predict, so each is written, and then kept or not. */
static inline void queue_exits(const UseFinder *finder, const FlowBlock *block,
                               SearchProgress *progress)
{
    uint32_t count = block->exits < progress->budget ? block->exits : progress->budget;
    uint32_t search = finder->search;
    progress->budget -= count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t next = finder->exits[block->first_exit + i];
        finder->queue[progress->queued] = next;
        progress->queued += finder->last_search[next] != search;
        finder->last_search[next] = search;
    }
}

/* The variable is used in `blocks` blocks, so the search ends when it has met that many. */
static void search_from(UseFinder *finder, uint32_t variable, size_t blocks, VariableUse use)
{
    GraphBuilder *builder = finder->builder;
    uint32_t home = builder->symbols.items[variable].lifetime, end = builder->tree.items[home].end;
    SearchProgress progress = {GRAPH_MAX_USE_SEARCH};
    finder->last_search[finder->blocks.count] = ++finder->search;
    queue_exits(finder, &finder->blocks.items[use.block], &progress);
    for (size_t i = 0, found = 0; i < progress.queued; i++) {
        const FlowBlock *block = &finder->blocks.items[finder->queue[i]];
        if (block->variable == variable) {
            found += link_use(builder, use.node, block->first_use);
            if (found == GRAPH_MAX_NEXT_USES || --blocks == 0)
                break;
        } else if (point_node(block->last) >= home && point_node(block->last) < end) {
            queue_exits(finder, block, &progress);
        }
    }
}

static void link_variable(UseFinder *finder, uint32_t variable)
{
    const UseList *uses = &finder->uses[variable];
    size_t blocks = 0;
    for (size_t i = uses->count; i-- > 0;) {
        assert(uses->items[i].block < finder->blocks.count);
        FlowBlock *block = &finder->blocks.items[uses->items[i].block];
        blocks += block->variable != variable;
        block->variable = variable;
        block->first_use = uses->items[i].node;
    }
    for (size_t i = 0; i < uses->count; i++) {
        VariableUse use = uses->items[i];
        if (i + 1 < uses->count && uses->items[i + 1].block == use.block)
            link_use(finder->builder, use.node, uses->items[i + 1].node);
        else
            search_from(finder, variable, blocks, use);
    }
}

void builder_link_next_uses(GraphBuilder *builder)
{
    UseFinder finder = {
        .builder = builder,
        .block_at = ARENA_NEW(builder->scratch, uint32_t, point_count(builder)),
        .uses = ARENA_NEW(builder->scratch, UseList, builder->symbols.count),
    };
    find_blocks(&finder);
    find_exits(&finder);
    finder.last_search = ARENA_NEW(builder->scratch, uint32_t, finder.blocks.count + 1);
    finder.queue = ARENA_NEW(builder->scratch, uint32_t, finder.blocks.count + 1);
    for (uint32_t symbol = 0; symbol < builder->symbols.count; symbol++)
        link_variable(&finder, symbol);
}
