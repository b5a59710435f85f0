/* A node's count is the sum of its edges in, and also of its edges out. Where only one of those is
 * unknown, that settles it. The rest are scaled to both sums in turn, after Sinkhorn. */
#include "carry/edge_counts.h"

#include <math.h>

enum { SCALING_ROUNDS = 60, LEAVING = 0, ENTERING = 1 };

typedef struct {
    double left;   /* of its count, for the edges that are open */
    double sum;    /* of those */
    uint32_t open; /* how many they are */
    bool is_loose; /* calls enter here too */
} EdgeEnd;

typedef struct {
    CarryEdge *edge;
    EdgeEnd *ends[2];
    double flow;
    bool is_settled;
} OpenEdge;

typedef LIST(OpenEdge) OpenEdges;

static void settle(OpenEdge *open, double flow)
{
    open->flow = fmax(flow, 0);
    open->is_settled = true;
    for (int end = LEAVING; end <= ENTERING; end++) {
        open->ends[end]->left -= open->flow;
        open->ends[end]->open--;
    }
}

static bool settle_forced(const OpenEdges *edges)
{
    bool has_settled = false;
    EACH_OF(open, edges)
        for (int end = LEAVING; end <= ENTERING && !open->is_settled; end++) {
            const EdgeEnd *own = open->ends[end];
            if (own->left <= 0 || (own->open == 1 && !own->is_loose)) {
                settle(open, fmin(own->left, open->ends[!end]->left));
                has_settled = true;
            }
        }
    return has_settled;
}

static void scale_to(const OpenEdges *edges, int end)
{
    EACH_OF(open, edges)
        open->ends[end]->sum = 0;
    EACH_OF(open, edges)
        open->ends[end]->sum += open->is_settled ? 0 : open->flow;
    EACH_OF(open, edges) {
        const EdgeEnd *own = open->ends[end];
        if (!open->is_settled && own->sum > 0 && (!own->is_loose || own->sum > own->left))
            open->flow *= own->left / own->sum;
    }
}

static OpenEdges list_edges(Arena *arena, const CarryProgram *program, const CarryRoutine *routine,
                            const double *taken)
{
    const double least = 0.01;
    EdgeEnd *ends = ARENA_NEW(arena, EdgeEnd, 2 * (routine->end_node - routine->first_node));
    OpenEdges edges = {0};
    EACH_NODE(node, program, routine) {
        uint32_t number = (uint32_t)(node - program->nodes.items);
        EdgeEnd *own = ends + 2 * (number - routine->first_node);
        own[LEAVING].left = own[ENTERING].left = node->count;
        own[ENTERING].is_loose = number == routine->first_node;
        EACH_EDGE(edge, program, node) {
            double guess = least + (edge->is_jump ? taken[number] : 1 - taken[number]);
            EdgeEnd *far = &ends[2 * (edge->to - routine->first_node) + ENTERING];
            own[LEAVING].open++;
            far->open++;
            LIST_PUSH(arena, &edges, (OpenEdge){edge, {&own[LEAVING], far}, guess * node->count});
        }
    }
    return edges;
}

/* Where flow is lost, the node has not returned from a call, or has left by a conditional one. */
static void set_chances(CarryProgram *program, const CarryRoutine *routine, const OpenEdges *edges)
{
    EACH_OF(open, edges)
        open->edge->chance = open->flow;
    EACH_NODE(node, program, routine) {
        double sum = 0;
        EACH_EDGE(edge, program, node)
            sum += edge->chance;
        double whole = node->code->call || sum == 0 ? fmax(sum, node->count) : sum;
        EACH_EDGE(edge, program, node)
            edge->chance = whole > 0 ? edge->chance / whole : 0;
        node->stop = whole > 0 ? 1 - sum / whole : node->stop;
        node->trust = node->count > 0;
    }
}

void edge_counts_infer(Arena *arena, CarryProgram *program, const double *taken)
{
    EACH_OF(routine, &program->routines) {
        if (program->nodes.items[routine->first_node].count == 0)
            continue;
        OpenEdges edges = list_edges(arena, program, routine, taken);
        while (settle_forced(&edges))
            continue;
        for (int round = 0; round < SCALING_ROUNDS; round++) {
            scale_to(&edges, ENTERING);
            scale_to(&edges, LEAVING);
        }
        set_chances(program, routine, &edges);
    }
}
