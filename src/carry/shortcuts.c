/* Most new branches that are never taken are checks for errors. A shortcut differs in that the job
 * goes on: it stays in its loop, or does new work of its own. */
#include "carry/shortcuts.h"

#include "carry/landmarks.h"

#include <math.h>

enum { DEEPEST_LOOK = 8, LEAST_WORK = 4 };

#define STARVED 0.2 /* a way that gets less of its branch's flow */

typedef struct {
    const CarryProgram *program;
    const double *costs;   /* of one execution of each node, with its callee */
    uint32_t *seen, stamp; /* by node: the last search that reached it */
    uint32_t *stack;
    uint32_t branch;
} ShortcutSearch;

static bool is_new(const CarryProgram *program, const CarrySite *site)
{
    return site->word != CARRY_NONE && shared_kin(program, site->word) == CARRY_NONE;
}

static bool is_new_branch(const CarryProgram *program, const CarryNode *node)
{
    return node_ways(node) == 2 && node->counterpart == CARRY_NONE &&
           is_new(program, &program->sites.items[node->end_site - 1]);
}

static bool is_in_its_loop(const ShortcutSearch *search, uint32_t number)
{
    const CarryNode *branch = &search->program->nodes.items[search->branch];
    const CarryRoutine *routine = &search->program->routines.items[branch->routine];
    uint32_t loop = branch->code->cfg->loop;
    return loop != CFG_NONE && cfg_loop_holds(routine->cfg, loop, number - routine->first_node);
}

/* Whether every path to the node passes the branch. */
static bool follows_branch(const ShortcutSearch *search, uint32_t number)
{
    const CarryProgram *program = search->program;
    uint32_t first = program->routines.items[program->nodes.items[number].routine].first_node;
    uint32_t block = number - first;
    while (block != CFG_NONE && block != search->branch - first)
        block = program->nodes.items[first + block].code->cfg->dominator;
    return block != CFG_NONE;
}

/* The cost of all that the branch's usual way runs before `join`, or before its next turn. */
static double skipped_cost(ShortcutSearch *search, uint32_t join)
{
    const CarryProgram *program = search->program;
    bool stays = join != CARRY_NONE && is_in_its_loop(search, join);
    double cost = 0;
    size_t depth = 0;
    search->seen[search->stack[depth++] = search->branch] = ++search->stamp;
    while (depth > 0) {
        const CarryNode *node = &program->nodes.items[search->stack[--depth]];
        EACH_EDGE(edge, program, node) {
            if (edge->to == join || search->seen[edge->to] == search->stamp ||
                (stays && !is_in_its_loop(search, edge->to)) || !follows_branch(search, edge->to))
                continue;
            search->seen[search->stack[depth++] = edge->to] = search->stamp;
            cost += program->nodes.items[edge->to].count * search->costs[edge->to];
        }
    }
    return cost;
}

/* The most that a path from here saves, if the job goes on along it. `work` counts the new accesses
 * on the way, and `cost` is what taking it every time would cost so far. */
static double best_saving(ShortcutSearch *search, uint32_t number, int work, double cost, int depth)
{
    const CarryProgram *program = search->program;
    const CarryNode *node = &program->nodes.items[number];
    double turns = program->nodes.items[search->branch].count, best = 0;
    if (node->count >= turns / 2)
        return work >= LEAST_WORK || is_in_its_loop(search, number)
                   ? skipped_cost(search, number) - cost
                   : 0;
    if (node->code->is_rare || depth == DEEPEST_LOOK || node_ways(node) > 2)
        return 0;
    EACH_SITE(site, program, node)
        work += !is_new(program, site) ? 0
                : op_calls(site->op)   ? LEAST_WORK
                                       : op_touches_data(site->op);
    cost += turns * search->costs[number] / 2; /* a replay makes a rare path dear */
    if (node_ways(node) == 0 && work >= LEAST_WORK)
        return skipped_cost(search, CARRY_NONE) - cost;
    EACH_EDGE(edge, program, node)
        if (is_new_branch(program, node) || edge->chance >= 0.5)
            best = fmax(best, best_saving(search, edge->to, work, cost, depth + 1));
    return best;
}

static double saving_of(ShortcutSearch *search)
{
    const CarryNode *node = &search->program->nodes.items[search->branch];
    if (node->count < 0.5 || !is_new_branch(search->program, node))
        return 0;
    const CarryEdge *edges = &search->program->edges.items[node->first_edge];
    const CarryEdge *starved = &edges[edges[1].chance < edges[0].chance];
    return starved->chance > STARVED
               ? 0
               : (0.5 - starved->chance) *
                     fmin(fmax(best_saving(search, starved->to, 0, 0, 0), 0), 1);
}

Shortcut shortcut_find(Arena *scratch, const CarryProgram *program, const double *costs)
{
    ShortcutSearch search = {program, costs,
                             .seen = ARENA_NEW(scratch, uint32_t, program->nodes.count),
                             .stack = ARENA_NEW(scratch, uint32_t, program->nodes.count)};
    Shortcut found = {0, CARRY_NONE};
    for (; search.branch < program->nodes.count; search.branch++) {
        double saving = saving_of(&search);
        if (saving > found.saving)
            found = (Shortcut){
                saving,
                program->sites.items[program->nodes.items[search.branch].end_site - 1].word};
    }
    return found;
}
