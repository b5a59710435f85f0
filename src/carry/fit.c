/* The unknowns are logarithms: of each edge's odds, of the calls that do not come from earlier
 * routines, and of a factor for each function, which lets a callee follow its callers whatever its
 * own landmarks say. Every landmark and every guess has a vote whose force is bounded, so the few
 * that the compiler or the edit has made wrong are outvoted. Adam finds the least loss. */
#include "carry/fit.h"

#include "carry/chain.h"

#include <math.h>
#include <string.h>

enum { STEPS = 400, PUSHED_STEPS = 80 };

#define FAR 12.0
#define FAR_FROM_IDLE 1.5

typedef struct {
    double value, slope;
    double start, fitted; /* its first guess, and its value before a push */
    double mean, square;  /* Adam's running moments of the slope */
} Unknown;

typedef struct {
    CarryRoutine *routine;
    Chain *chain;
    CarryIndexes nodes; /* those that can run */
    size_t rank;        /* from 1, callers first; 0 if it cannot run */
    bool has_extra;     /* calls from afar, or from routines that rank no earlier */
    Unknown extra;      /* all of those */
    double from_afar;   /* how many of them are expected; NAN if that is unknown */
    double recursions;  /* how many of the others there are */
    double pull;        /* the slope of the loss in the latter */
    double slope;       /* and in its entries */
} FittedRoutine;

/* A landmark, with those of its nodes that can run. */
typedef struct {
    const Landmark *landmark;
    CarryIndexes nodes;
    Unknown *factor;
} Voter;

struct Fitter {
    Arena *arena;
    const CarryProgram *old;
    CarryProgram *new;
    const Landmarks *landmarks;
    FittedRoutine *routines;
    LIST(FittedRoutine *) order; /* callees first */
    Unknown *odds, *factors;     /* by edge, and by body */
    double *visits, *values;     /* by node */
    LIST(Voter) voters;
    LIST(Unknown *) unknowns; /* those that matter */
    double near;              /* how small a miss is soft; it shrinks as the fit settles */
    const double *costs;      /* by node, during a push */
    double push, belief;
};

/* The slope of a loss that is a parabola within `near` of 0, and flattens out beyond `far`. */
static double vote(double miss, double near, double far)
{
    return miss / sqrt(miss * miss + near * near) / (1 + fabs(miss) / far);
}

static bool is_free(const CarryRoutine *routine)
{
    return routine->twin == CARRY_NONE;
}

/* ---- Setting up ---- */

typedef struct {
    FittedRoutine *fitted;
    uint32_t node;
} CallFrame;

static void order_from(Fitter *fitter, FittedRoutine *root, CallFrame *stack)
{
    size_t depth = 0;
    for (FittedRoutine *next = root; next || depth > 0;) {
        if (next && !next->chain) {
            next->chain = chain_open(fitter->arena, fitter->new, next->routine);
            next->nodes = chain_nodes(fitter->arena, next->chain);
            stack[depth++] = (CallFrame){next};
        }
        next = NULL;
        CallFrame *top = depth > 0 ? &stack[depth - 1] : NULL;
        if (top && top->node == top->fitted->nodes.count) {
            LIST_PUSH(fitter->arena, &fitter->order, top->fitted);
            depth--;
        } else if (top) {
            uint32_t callee =
                fitter->new->nodes.items[top->fitted->nodes.items[top->node++]].callee;
            next = callee != CARRY_NONE ? &fitter->routines[callee] : NULL;
        }
    }
}

/* A routine that is now reached through a pointer may have been called by name, or had another. */
static void expect_calls(Fitter *fitter, FittedRoutine *fitted, const CarryRoutine *old)
{
    const CarryRoutine *routine = fitted->routine;
    double sighted =
        landmarks_expect(fitter->landmarks, &fitter->new->nodes.items[routine->first_node]);
    bool is_unknown = routine->is_pointed_to && !(old && old->is_pointed_to);
    fitted->from_afar = is_unknown ? NAN : old ? old->from_afar : 0;
    fitted->extra.start = old ? old->entries : fmax(sighted, 0);
    fitted->has_extra = is_unknown ? fitted->extra.start > 0 : fitted->from_afar > 0;
}

static void order_routines(Fitter *fitter)
{
    size_t count = fitter->new->routines.count;
    for (size_t i = 0; i < count; i++) {
        CarryRoutine *routine = fitter->routines[i].routine = &fitter->new->routines.items[i];
        expect_calls(fitter, &fitter->routines[i],
                     routine->namesake == CARRY_NONE
                         ? NULL
                         : &fitter->old->routines.items[routine->namesake]);
    }
    CallFrame *stack = ARENA_NEW(fitter->arena, CallFrame, count);
    for (size_t i = 0; i < count; i++)
        if (fitter->routines[i].has_extra)
            order_from(fitter, &fitter->routines[i], stack);
    for (size_t i = 0; i < fitter->order.count; i++)
        fitter->order.items[i]->rank = fitter->order.count - i;
}

static FittedRoutine *callee_of(const Fitter *fitter, const CarryNode *node)
{
    return node->callee != CARRY_NONE && fitter->routines[node->callee].rank > 0
               ? &fitter->routines[node->callee]
               : NULL;
}

static void add_unknowns(Fitter *fitter, const FittedRoutine *fitted, const CarryNode *node)
{
    FittedRoutine *callee = callee_of(fitter, node);
    if (callee && callee->rank <= fitted->rank)
        callee->has_extra = true;
    for (uint32_t i = node->first_edge; i < node->end_edge; i++) {
        double chance = fitter->new->edges.items[i].chance;
        fitter->odds[i].value = fitter->odds[i].start = log(chance);
        if (is_free(fitted->routine) && chance > 0 && node_ways(node) > 1)
            LIST_PUSH(fitter->arena, &fitter->unknowns, &fitter->odds[i]);
    }
}

static void add_voter(Fitter *fitter, const Landmark *landmark, const bool *can_run)
{
    const CarrySite *sites = fitter->new->sites.items;
    Voter voter = {landmark};
    EACH_OF(site, &landmark->sites[CARRY_NEW])
        if (can_run[sites[*site].node]) {
            LIST_PUSH(fitter->arena, &voter.nodes, sites[*site].node);
            voter.factor = &fitter->factors[fitter->new->words.items[sites[*site].word].body];
        }
    if (voter.factor)
        LIST_PUSH(fitter->arena, &fitter->voters, voter);
}

static void choose_unknowns(Fitter *fitter)
{
    bool *can_run = ARENA_NEW(fitter->arena, bool, fitter->new->nodes.count);
    EACH_OF(each, &fitter->order)
        EACH_OF(number, &(*each)->nodes) {
            can_run[*number] = true;
            add_unknowns(fitter, *each, &fitter->new->nodes.items[*number]);
        }
    EACH_OF(each, &fitter->order)
        if ((*each)->has_extra)
            LIST_PUSH(fitter->arena, &fitter->unknowns, &(*each)->extra);
    for (size_t i = 0; i < fitter->new->bodies.count; i++)
        LIST_PUSH(fitter->arena, &fitter->unknowns, &fitter->factors[i]);
    EACH_OF(landmark, &fitter->landmarks->all)
        add_voter(fitter, landmark, can_run);
}

/* ---- Counts from the unknowns ---- */

static void set_chances(const Fitter *fitter, const CarryNode *node)
{
    CarryEdge *edges = fitter->new->edges.items;
    if (node_ways(node) < 2)
        return;
    double sum = 0;
    for (uint32_t i = node->first_edge; i < node->end_edge; i++)
        sum += edges[i].chance = exp(fitter->odds[i].value);
    EACH_EDGE(edge, fitter->new, node)
        edge->chance /= sum;
}

/* At first, the extra calls make up what the earlier callers leave of the expected entries. */
static void start_extra(FittedRoutine *fitted)
{
    double missing = fitted->extra.start - fitted->routine->entries;
    fitted->extra.value = log(fmax(fmax(missing, fitted->from_afar), 1e-3));
}

static void count_routine(Fitter *fitter, FittedRoutine *fitted, bool is_first)
{
    CarryRoutine *routine = fitted->routine;
    if (is_free(routine))
        EACH_OF(number, &fitted->nodes)
            set_chances(fitter, &fitter->new->nodes.items[*number]);
    if (is_free(routine) || is_first) {
        chain_update(fitted->chain);
        chain_visits(fitted->chain, fitter->visits + routine->first_node);
    }
    if (is_first)
        start_extra(fitted);
    routine->from_afar = fitted->has_extra ? exp(fitted->extra.value) : 0;
    routine->entries += routine->from_afar;
    EACH_OF(number, &fitted->nodes) {
        CarryNode *node = &fitter->new->nodes.items[*number];
        FittedRoutine *callee = callee_of(fitter, node);
        node->count = fmin(routine->entries * fitter->visits[*number], 1e30);
        if (callee)
            *(callee->rank > fitted->rank ? &callee->routine->entries : &callee->recursions) +=
                node->count;
    }
}

static void count_all(Fitter *fitter, bool is_first)
{
    EACH_OF(each, &fitter->order)
        (*each)->routine->entries = (*each)->recursions = 0;
    for (size_t i = fitter->order.count; i-- > 0;)
        count_routine(fitter, fitter->order.items[i], is_first);
}

/* ---- Slopes of the loss ---- */

/* Code that never ran is often matched to busy code by chance, so it soon gives way. */
static void hear_voter(Fitter *fitter, const Voter *voter)
{
    const double floor = 0.05, expected = voter->landmark->count;
    double count = floor;
    EACH_OF(node, &voter->nodes)
        count += fitter->new->nodes.items[*node].count;
    double miss = log(count / (expected + floor)) - (expected > 0 ? voter->factor->value : 0);
    double force =
        voter->landmark->weight * vote(miss, fitter->near, expected > 0 ? FAR : FAR_FROM_IDLE);
    voter->factor->slope -= expected > 0 ? force : 0;
    EACH_OF(node, &voter->nodes)
        fitter->values[*node] += force / count;
}

static void hear_extra(const Fitter *fitter, FittedRoutine *fitted)
{
    const double floor = 1e-3, of_afar = 4, of_recursion = 16;
    double expected = fitted->from_afar + fitted->recursions + floor;
    if (!fitted->has_extra || isnan(expected))
        return;
    double force = (fitted->recursions > floor ? of_recursion : of_afar) *
                   vote(log((fitted->routine->from_afar + floor) / expected), fitter->near, FAR);
    fitted->extra.slope += force;
    fitted->pull = -force / expected;
}

static void slope_edges(Fitter *fitter, const CarryNode *node)
{
    const double of_guess = 0.03, of_counterpart = 0.3;
    const CarryEdge *edges = fitter->new->edges.items;
    double mean = 0;
    EACH_EDGE(edge, fitter->new, node)
        mean += edge->chance * fitter->values[edge->to];
    for (uint32_t i = node->first_edge; i < node->end_edge; i++) {
        Unknown *odds = &fitter->odds[i];
        double miss = odds->value - odds->start;
        odds->slope = node->count * edges[i].chance * (fitter->values[edges[i].to] - mean) +
                      of_guess * vote(miss, 1, FAR) +
                      of_counterpart * node->trust * vote(miss, fitter->near, FAR / 4);
    }
}

static void slope_routine(Fitter *fitter, FittedRoutine *fitted)
{
    const CarryRoutine *routine = fitted->routine;
    fitted->slope = 0;
    EACH_OF(number, &fitted->nodes) {
        uint32_t i = *number;
        const FittedRoutine *callee = callee_of(fitter, &fitter->new->nodes.items[i]);
        if (callee)
            fitter->values[i] += callee->rank > fitted->rank ? callee->slope : callee->pull;
        fitted->slope += fitter->values[i] * fitter->visits[i];
    }
    fitted->extra.slope += fitted->slope * routine->from_afar;
    if (!is_free(routine))
        return;
    chain_values(fitted->chain, fitter->values + routine->first_node);
    EACH_OF(number, &fitted->nodes)
        if (node_ways(&fitter->new->nodes.items[*number]) > 1)
            slope_edges(fitter, &fitter->new->nodes.items[*number]);
}

static double total_cost(const Fitter *fitter, const double *costs)
{
    double total = 0;
    for (size_t i = 0; i < fitter->new->nodes.count; i++)
        total += costs[i] * fitter->new->nodes.items[i].count;
    return total;
}

static void hear_push(Fitter *fitter)
{
    double force = fitter->push / fmax(total_cost(fitter, fitter->costs), 1);
    for (size_t i = 0; i < fitter->new->nodes.count; i++)
        fitter->values[i] -= force * fitter->costs[i];
}

static void find_slopes(Fitter *fitter)
{
    const double of_factor = 1.5 + 4 * (1 - fitter->belief);
    memset(fitter->values, 0, fitter->new->nodes.count * sizeof *fitter->values);
    for (size_t i = 0; i < fitter->new->bodies.count; i++)
        fitter->factors[i].slope = of_factor * vote(fitter->factors[i].value, fitter->near, FAR);
    if (fitter->costs)
        hear_push(fitter);
    EACH_OF(voter, &fitter->voters)
        hear_voter(fitter, voter);
    EACH_OF(each, &fitter->order)
        hear_extra(fitter, *each);
    EACH_OF(each, &fitter->order)
        slope_routine(fitter, *each);
}

/* ---- Descent ---- */

/* A slope that is far below any vote's force moves it only slowly. */
static void descend(Unknown *unknown, double rate)
{
    const double keep_mean = 0.8, keep_square = 0.95, slight = 0.02, bound = 60;
    if (unknown->slope == 0 && unknown->mean == 0)
        return;
    double slope = isfinite(unknown->slope) ? unknown->slope : 0;
    unknown->mean += (1 - keep_mean) * (slope - unknown->mean);
    unknown->square += (1 - keep_square) * (slope * slope - unknown->square);
    unknown->value -= rate * unknown->mean / (sqrt(unknown->square) + slight);
    unknown->value = fmin(fmax(unknown->value, -bound), bound);
    unknown->slope = 0;
}

/* A geometric path that lingers near its start. */
static double anneal(double first, double last, double part)
{
    return first * pow(last / first, part * part);
}

/* `spring` ties each unknown to its fitted value. */
static void settle(Fitter *fitter, int steps, double first_rate, double first_near, double spring)
{
    const double last_rate = 0.0005, last_near = 0.004;
    for (int step = 0; step < steps; step++) {
        double part = (double)step / steps, rate = anneal(first_rate, last_rate, part);
        fitter->near = anneal(first_near, last_near, part);
        find_slopes(fitter);
        EACH_OF(each, &fitter->unknowns) {
            (*each)->slope += spring * ((*each)->value - (*each)->fitted);
            descend(*each, rate);
        }
        count_all(fitter, false);
    }
}

/* Each branch that runs without a counterpart is a chance to go the wrong way. */
static double find_belief(const CarryProgram *new)
{
    const double each = 0.9;
    double belief = 1;
    EACH_OF(node, &new->nodes)
        if (node->count >= 0.1 && node_ways(node) > 1 && node->counterpart == CARRY_NONE)
            belief *= each;
    return belief;
}

Fitter *fit_counts(Arena *arena, CarryProgram programs[2], const Landmarks *landmarks)
{
    const double rate = 0.3, near = 0.1;
    CarryProgram *new = &programs[CARRY_NEW];
    Fitter *fitter = ARENA_NEW(arena, Fitter, 1);
    *fitter = (Fitter){arena,
                       &programs[CARRY_OLD],
                       new,
                       landmarks,
                       ARENA_NEW(arena, FittedRoutine, new->routines.count),
                       .odds = ARENA_NEW(arena, Unknown, new->edges.count),
                       .factors = ARENA_NEW(arena, Unknown, new->bodies.count),
                       .visits = ARENA_NEW(arena, double, new->nodes.count),
                       .values = ARENA_NEW(arena, double, new->nodes.count)};
    EACH_OF(node, &new->nodes)
        node->count = 0;
    EACH_OF(routine, &new->routines)
        routine->entries = 0;
    order_routines(fitter);
    choose_unknowns(fitter);
    count_all(fitter, true);
    fitter->belief = find_belief(new);
    settle(fitter, STEPS, rate, near, 0);
    EACH_OF(each, &fitter->unknowns)
        (*each)->fitted = (*each)->value;
    return fitter;
}

double fit_belief(const Fitter *fitter)
{
    return fitter->belief;
}

double fit_factor(const Fitter *fitter, uint32_t body)
{
    return exp(fitter->factors[body].value);
}

double fit_slack(Fitter *fitter, const double *costs, int direction)
{
    const double push = 2, rate = 0.06, near = 0.02, spring = 0.1;
    double before = total_cost(fitter, costs);
    fitter->costs = costs;
    fitter->push = push * direction;
    settle(fitter, PUSHED_STEPS, rate, near, spring);
    double after = total_cost(fitter, costs);
    fitter->costs = NULL;
    EACH_OF(each, &fitter->unknowns) {
        (*each)->value = (*each)->fitted;
        (*each)->mean = 0;
    }
    count_all(fitter, false);
    return after - before;
}
