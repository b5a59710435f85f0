/* Next-use edges: from each use of a variable to the uses that a run can meet next.
 *
 * Points are gathered into basic blocks. Within a block a use leads to the next one. From the last
 * use in a block, a breadth-first search finds the nearest blocks that use the variable; it stops
 * where the variable's life ends, and at the limits in graph.h. */
#include "source/graph/builder.h"

#include <assert.h>

typedef struct {
    Point last;
    uint32_t last_search;         /* the latest search that came here */
    uint32_t variable, first_use; /* its first use of that variable */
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
    uint32_t search;
    LIST(uint32_t) queue;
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

/* A declaration that is met again makes a new variable, which is no use of the old one. */
static bool link_use(GraphBuilder *builder, uint32_t from, uint32_t to)
{
    if (builder->tree.items[to].creates)
        return false;
    builder_link(builder, EDGE_NEXT_USE, from, to);
    return true;
}

static bool is_alive(const GraphBuilder *builder, uint32_t variable, Point point)
{
    uint32_t home = builder->symbols.items[variable].lifetime;
    return point_node(point) >= home && point_node(point) < builder->tree.items[home].end;
}

/* Queues the blocks after `block` that this search has not met, at the cost of some `budget`. */
static void queue_successors(UseFinder *finder, const FlowBlock *block, size_t *budget)
{
    const Successors *successors = &finder->builder->successors;
    uint32_t end = successors->first[block->last + 1];
    for (uint32_t i = successors->first[block->last]; i != end && *budget != 0; i++, --*budget) {
        Point target = successors->targets[i];
        uint32_t next = target == NONE ? NONE : finder->block_at[target];
        if (next == NONE || finder->blocks.items[next].last_search == finder->search)
            continue;
        finder->blocks.items[next].last_search = finder->search;
        LIST_PUSH(finder->builder->scratch, &finder->queue, next);
    }
}

static void search_from(UseFinder *finder, uint32_t variable, VariableUse use)
{
    size_t budget = GRAPH_MAX_USE_SEARCH, found = 0;
    finder->search++;
    finder->queue.count = 0;
    queue_successors(finder, &finder->blocks.items[use.block], &budget);
    for (size_t i = 0; i < finder->queue.count && found < GRAPH_MAX_NEXT_USES; i++) {
        const FlowBlock *block = &finder->blocks.items[finder->queue.items[i]];
        if (block->variable == variable)
            found += link_use(finder->builder, use.node, block->first_use);
        else if (is_alive(finder->builder, variable, block->last))
            queue_successors(finder, block, &budget);
    }
}

static void link_variable(UseFinder *finder, uint32_t variable)
{
    const UseList *uses = &finder->uses[variable];
    for (size_t i = uses->count; i-- > 0;) {
        assert(uses->items[i].block < finder->blocks.count);
        FlowBlock *block = &finder->blocks.items[uses->items[i].block];
        block->variable = variable;
        block->first_use = uses->items[i].node;
    }
    for (size_t i = 0; i < uses->count; i++) {
        VariableUse use = uses->items[i];
        if (i + 1 < uses->count && uses->items[i + 1].block == use.block)
            link_use(finder->builder, use.node, uses->items[i + 1].node);
        else
            search_from(finder, variable, use);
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
    for (uint32_t symbol = 0; symbol < builder->symbols.count; symbol++)
        link_variable(&finder, symbol);
}
