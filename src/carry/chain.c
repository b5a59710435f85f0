/* Nodes are taken out one by one, those with few neighbours first, and their edges are joined up.
 * After Grassmann, Taksar and Heyman nothing is subtracted, so a loop that is left once in a
 * billion trips loses no precision. */
#include "carry/chain.h"

#include <math.h>
#include <string.h>

typedef struct {
    uint32_t node, slot;
} ChainLink;

typedef LIST(ChainLink) ChainLinks;

typedef struct {
    ChainLinks ins, outs; /* to the nodes that are taken out after it */
    uint32_t *joined;     /* the slot for each pair of those */
    double stop, leaving; /* the chance of returning, and that of not coming straight back */
    bool is_out;
} ChainNode;

typedef struct {
    const CarryEdge *edge;
    uint32_t slot;
} ChainWay;

struct Chain {
    const CarryProgram *program;
    const CarryRoutine *routine;
    ChainNode *nodes;
    uint32_t *order, count;
    LIST(ChainWay) ways;
    double *chances; /* by slot; the first takes all edges from a node to itself */
    Map slots;
};

static uint32_t find_slot(Arena *arena, Chain *chain, uint32_t from, uint32_t to)
{
    if (from == to)
        return 0;
    uint32_t key[] = {from, to}, fresh = (uint32_t)chain->slots.count + 1;
    uint32_t slot = (uint32_t)*map_slot(arena, &chain->slots, key, sizeof key, fresh);
    if (slot == fresh) {
        LIST_PUSH(arena, &chain->nodes[from].outs, (ChainLink){to, slot});
        LIST_PUSH(arena, &chain->nodes[to].ins, (ChainLink){from, slot});
    }
    return slot;
}

static void drop_gone(const Chain *chain, ChainLinks *links)
{
    size_t kept = 0;
    EACH_OF(link, links)
        if (!chain->nodes[link->node].is_out)
            links->items[kept++] = *link;
    links->count = kept;
}

static bool take_out(Arena *arena, Chain *chain, ChainNode *node, size_t most_pairs)
{
    drop_gone(chain, &node->ins);
    drop_gone(chain, &node->outs);
    if (node->ins.count * node->outs.count > most_pairs)
        return false;
    uint32_t *slot = node->joined = ARENA_NEW(arena, uint32_t, node->ins.count * node->outs.count);
    EACH_OF(in, &node->ins)
        EACH_OF(out, &node->outs)
            *slot++ = find_slot(arena, chain, in->node, out->node);
    return node->is_out = true;
}

/* Lists the edges that can be taken, and returns how many nodes they reach. */
static uint32_t find_ways(Arena *arena, Chain *chain)
{
    const CarryRoutine *routine = chain->routine;
    uint32_t *reached = chain->order, count = 1;
    for (uint32_t i = 1; i < routine->end_node - routine->first_node; i++)
        chain->nodes[i].is_out = true;
    for (uint32_t i = 0; i < count; i++)
        EACH_EDGE(edge, chain->program,
                  &chain->program->nodes.items[routine->first_node + reached[i]]) {
            uint32_t to = edge->to - routine->first_node;
            if (edge->chance == 0)
                continue;
            LIST_PUSH(arena, &chain->ways,
                      (ChainWay){edge, find_slot(arena, chain, reached[i], to)});
            if (chain->nodes[to].is_out)
                reached[count++] = to;
            chain->nodes[to].is_out = false;
        }
    return count;
}

Chain *chain_open(Arena *arena, const CarryProgram *program, const CarryRoutine *routine)
{
    uint32_t size = routine->end_node - routine->first_node;
    Chain *chain = ARENA_NEW(arena, Chain, 1);
    *chain = (Chain){program, routine, ARENA_NEW(arena, ChainNode, size),
                     ARENA_NEW(arena, uint32_t, size)};
    uint32_t count = find_ways(arena, chain);
    for (size_t most_pairs = 1; chain->count < count; most_pairs += 1 + most_pairs / 2)
        for (uint32_t i = 0; i < size; i++)
            if (!chain->nodes[i].is_out && take_out(arena, chain, &chain->nodes[i], most_pairs))
                chain->order[chain->count++] = i;
    chain->chances = ARENA_NEW(arena, double, chain->slots.count + 1);
    return chain;
}

CarryIndexes chain_nodes(Arena *arena, const Chain *chain)
{
    CarryIndexes nodes = {0};
    for (uint32_t i = 0; i < chain->count; i++)
        LIST_PUSH(arena, &nodes, chain->routine->first_node + chain->order[i]);
    return nodes;
}

/* A call that does not return may seem to, and so to close a loop that nothing leaves. */
static void pass_through(Chain *chain, ChainNode *node)
{
    const double least_leaving = 1e-14, of_endless = 1e-3;
    double *chances = chain->chances;
    node->leaving = node->stop;
    EACH_OF(out, &node->outs)
        node->leaving += chances[out->slot];
    node->leaving = node->leaving > 0 ? fmax(node->leaving, least_leaving) : of_endless;
    const uint32_t *slot = node->joined;
    EACH_OF(in, &node->ins) {
        double through = chances[in->slot] / node->leaving;
        chain->nodes[in->node].stop += through * node->stop;
        EACH_OF(out, &node->outs)
            chances[*slot++] += through * chances[out->slot];
    }
}

void chain_update(Chain *chain)
{
    memset(chain->chances, 0, (chain->slots.count + 1) * sizeof *chain->chances);
    const CarryNode *nodes = chain->program->nodes.items + chain->routine->first_node;
    EACH_OF(way, &chain->ways)
        chain->chances[way->slot] += way->edge->chance;
    for (uint32_t i = 0; i < chain->count; i++)
        chain->nodes[chain->order[i]].stop = nodes[chain->order[i]].stop;
    for (uint32_t i = 0; i < chain->count; i++)
        pass_through(chain, &chain->nodes[chain->order[i]]);
}

/* Visits flow along the edges, and values against them. */
static void solve(const Chain *chain, double *amounts, bool goes_along)
{
    for (uint32_t i = 0; i < chain->count; i++) {
        const ChainNode *node = &chain->nodes[chain->order[i]];
        double share = amounts[chain->order[i]] / node->leaving;
        EACH_OF(link, goes_along ? &node->outs : &node->ins)
            amounts[link->node] += share * chain->chances[link->slot];
    }
    for (uint32_t i = chain->count; i-- > 0;) {
        const ChainNode *node = &chain->nodes[chain->order[i]];
        double sum = amounts[chain->order[i]];
        EACH_OF(link, goes_along ? &node->ins : &node->outs)
            sum += amounts[link->node] * chain->chances[link->slot];
        amounts[chain->order[i]] = sum / node->leaving;
    }
}

void chain_visits(const Chain *chain, double *visits)
{
    for (uint32_t i = 0; i < chain->count; i++)
        visits[chain->order[i]] = 0;
    visits[0] = 1;
    solve(chain, visits, true);
}

void chain_values(const Chain *chain, double *values)
{
    solve(chain, values, false);
}
