#include "carry/reopen.h"

#include <math.h>

enum { MOST_OPENINGS = 4, UNREACHED = MOST_OPENINGS + 1 };

#define NARROW 1e-3 /* a way with a lower chance counts as closed */

/* The best path to a node from those that run. */
typedef struct {
    uint32_t openings, from;
    CarryEdge *closed; /* the last step, if that must be opened */
} Approach;

static void approach(Arena *arena, Approach *all, CarryIndexes *queue, uint32_t to, Approach step)
{
    if (step.openings >= all[to].openings)
        return;
    all[to] = step;
    LIST_PUSH(arena, queue, to);
}

static const Approach *find_approaches(Arena *arena, const CarryProgram *program)
{
    Approach *all = ARENA_NEW(arena, Approach, program->nodes.count);
    CarryIndexes queue = {0};
    for (uint32_t i = 0; i < program->nodes.count; i++) {
        all[i].openings = UNREACHED;
        if (program->nodes.items[i].count >= 0.5)
            approach(arena, all, &queue, i, (Approach){0, CARRY_NONE});
    }
    for (size_t next = 0; next < queue.count; next++) {
        uint32_t from = queue.items[next], openings = all[from].openings;
        const CarryNode *node = &program->nodes.items[from];
        if (node->callee != CARRY_NONE)
            approach(arena, all, &queue, program->routines.items[node->callee].first_node,
                     (Approach){openings, from});
        EACH_EDGE(edge, program, node)
            if (edge->chance >= NARROW)
                approach(arena, all, &queue, edge->to, (Approach){openings, from});
            else if (!node_has_twin(program, node))
                approach(arena, all, &queue, edge->to, (Approach){openings + 1, from, edge});
    }
    return all;
}

static bool open_way(CarryProgram *program, CarryNode *node, CarryEdge *closed, double wanted)
{
    if (closed->chance >= NARROW)
        return false;
    double chance = fmax(fmin(wanted / fmax(node->count, 1), 0.5), NARROW);
    EACH_EDGE(edge, program, node)
        edge->chance *= (1 - chance) / (1 - closed->chance);
    closed->chance = chance;
    node->trust = 0;
    return true;
}

static bool open_path(CarryProgram *program, const Approach *all, const Landmark *landmark)
{
    uint32_t nearest = CARRY_NONE;
    EACH_OF(site, &landmark->sites[CARRY_NEW]) {
        uint32_t node = program->sites.items[*site].node;
        nearest =
            nearest == CARRY_NONE || all[node].openings < all[nearest].openings ? node : nearest;
    }
    bool has_opened = false;
    for (uint32_t at = nearest; all[at].openings > 0 && all[at].openings < UNREACHED;
         at = all[at].from)
        if (all[at].closed)
            has_opened |= open_way(program, &program->nodes.items[all[at].from], all[at].closed,
                                   landmark->count);
    return has_opened;
}

static bool is_starved(const CarryProgram *new, const Landmark *landmark)
{
    return landmark_fitted_count(new, landmark) < 0.05 * landmark->count;
}

/* Whether most of its landmarks are starved. A single one may have been matched by chance. */
static bool is_lost(const CarryProgram programs[2], const Landmarks *landmarks,
                    const CarryNode *old)
{
    double lead = 0;
    for (uint32_t i = old->first_site; i < old->end_site; i++)
        if (landmarks->of_site[CARRY_OLD][i] != CARRY_NONE) {
            const Landmark *landmark = &landmarks->all.items[landmarks->of_site[CARRY_OLD][i]];
            lead +=
                is_starved(&programs[CARRY_NEW], landmark) ? landmark->weight : -landmark->weight;
        }
    return lead > 0;
}

bool reopen_ways(Arena *arena, CarryProgram programs[2], const Landmarks *landmarks)
{
    const double least_part = 0.002;
    const CarryProgram *old = &programs[CARRY_OLD];
    const Approach *all = find_approaches(arena, &programs[CARRY_NEW]);
    double work = program_work(old);
    bool has_opened = false;
    EACH_OF(node, &old->nodes) {
        if (node->count * node_size(node) < least_part * work ||
            !is_lost(programs, landmarks, node))
            continue;
        for (uint32_t i = node->first_site; i < node->end_site; i++) {
            uint32_t place = landmarks->of_site[CARRY_OLD][i];
            if (place != CARRY_NONE &&
                is_starved(&programs[CARRY_NEW], &landmarks->all.items[place]))
                has_opened |= open_path(&programs[CARRY_NEW], all, &landmarks->all.items[place]);
        }
    }
    return has_opened;
}

/* ---- Loops with no exit ---- */

static bool can_end(const CarryProgram *program, const CarryNode *node, const bool *ends)
{
    bool can = node->stop > 0;
    EACH_EDGE(edge, program, node)
        can |= edge->chance > 0 && ends[edge->to];
    return can;
}

static void find_endings(const CarryProgram *program, const CarryRoutine *routine, bool *ends)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t i = routine->end_node; i-- > routine->first_node;)
            if (!ends[i] && can_end(program, &program->nodes.items[i], ends))
                has_grown = ends[i] = true;
    }
}

static bool leaves_loop(const CarryRoutine *routine, const CarryNode *node, const CarryEdge *edge)
{
    uint32_t loop = node->code->cfg->loop;
    return loop != CFG_NONE && !cfg_loop_holds(routine->cfg, loop, edge->to - routine->first_node);
}

void reopen_exits(Arena *arena, CarryProgram *program)
{
    bool *ends = ARENA_NEW(arena, bool, program->nodes.count);
    EACH_OF(routine, &program->routines) {
        if (routine->twin != CARRY_NONE)
            continue;
        find_endings(program, routine, ends);
        EACH_NODE(node, program, routine)
            EACH_EDGE(edge, program, node)
                if (!ends[node - program->nodes.items] && leaves_loop(routine, node, edge))
                    open_way(program, node, edge, 0);
    }
}
