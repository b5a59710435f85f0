/* A branch behaves as those did that came from its token. Several may have, so each counts by how
 * alike its surroundings are. The compiler may swap a branch's two ways, so those are told apart by
 * the tokens that they lead to. A branch that is new goes where the landmarks are busy. */
#include "carry/branches.h"

#include <math.h>
#include <string.h>

enum { MOST_SIGHTS = 32, DEEPEST_VIEW = 4 };

/* What lies along one way, the nearest counting most. */
typedef struct {
    uint64_t marks[MOST_SIGHTS];
    double weights[MOST_SIGHTS], sum;
    size_t count;
} WayView;

typedef struct {
    uint32_t node;
    WayView own, ways[2]; /* by whether it jumps */
    double chances[2];
} BranchView;

typedef LIST(const BranchView *) BranchViews;

typedef struct {
    Arena *arena;
    CarryProgram *old, *new;
    const Landmarks *landmarks;
    Map keys; /* the place in `ran` */
    LIST(BranchViews) ran;
} Guesser;

static void view_add(WayView *view, uint64_t mark, double weight)
{
    for (size_t i = 0; i < view->count; i++)
        if (view->marks[i] == mark)
            return;
    if (view->count == MOST_SIGHTS)
        return;
    view->marks[view->count] = mark;
    view->weights[view->count++] = weight;
    view->sum += weight;
}

/* Breadth first, so that the view fills with what is near. */
static void look_along(const CarryProgram *program, uint32_t start, WayView *view)
{
    struct {
        uint32_t node, depth;
        double weight;
    } queue[MOST_SIGHTS] = {{start, 0, 1}};
    for (size_t next = 0, count = 1; next < count; next++) {
        const CarryNode *node = &program->nodes.items[queue[next].node];
        double weight = queue[next].weight, before = view->sum;
        EACH_SITE(site, program, node)
            if (landmark_kind(site->op) && shared_kin(program, site->word) != CARRY_NONE)
                view_add(view, shared_kin(program, site->word), weight);
        weight *= node_ways(node) > 1 ? 0.4 : view->sum > before ? 0.7 : 1;
        EACH_EDGE(edge, program, node)
            if (node_ways(node) <= 2 && count < MOST_SIGHTS && queue[next].depth < DEEPEST_VIEW) {
                queue[count].node = edge->to;
                queue[count].depth = queue[next].depth + 1;
                queue[count++].weight = weight;
            }
    }
}

static double likeness(const WayView *a, const WayView *b)
{
    double shared = 0;
    for (size_t i = 0; i < a->count; i++)
        for (size_t k = 0; k < b->count; k++)
            shared += a->marks[i] == b->marks[k] ? fmin(a->weights[i], b->weights[k]) : 0;
    return shared > 0 ? shared / (a->sum + b->sum - shared) : 0;
}

static bool is_branch(const CarryNode *node)
{
    return node_ways(node) == 2 && op_is_conditional_jump(node->code->last);
}

/* The number that its flags come from comparing with, which tells the tests of a `switch` apart. */
static uint64_t tested_number(const CarryNode *node)
{
    for (const Op *op = node->code->last; op > node->code->ops;)
        if ((--op)->leaves_flags)
            return op->operands[1].kind == OPERAND_NUMBER ? (uint64_t)op->number : 0;
    return 0;
}

static bool closes_loop(const CarryProgram *program, const CarryNode *node)
{
    const CarryRoutine *routine = &program->routines.items[node->routine];
    uint32_t loop = node->code->cfg->loop;
    EACH_EDGE(edge, program, node)
        if (loop != CFG_NONE &&
            routine->cfg->loops.items[loop].header == edge->to - routine->first_node)
            return true;
    return false;
}

static void view_branch(const CarryProgram *program, const CarryNode *node, BranchView *view)
{
    const CarrySite *last = &program->sites.items[node->end_site - 1];
    const char *name = program->routines.items[node->routine].name;
    *view = (BranchView){(uint32_t)(node - program->nodes.items)};
    view_add(&view->own, hash_bytes(HASH_START, name, strlen(name)), 1);
    view_add(&view->own, hash_bytes(closes_loop(program, node), "loop", 1), 1);
    view_add(&view->own, hash_bytes(tested_number(node), "number", 1), 1);
    for (size_t i = 0; i < DEEPEST_CONTEXT; i++)
        if (shared_kin(program, last->callers[i]) != CARRY_NONE)
            view_add(&view->own, ~(uint64_t)shared_kin(program, last->callers[i]), 1);
    for (const CarrySite *site = last; site-- > program->sites.items + node->first_site;)
        if (shared_kin(program, site->word) != CARRY_NONE)
            view_add(&view->own, shared_kin(program, site->word), 1.0 / node_size(node));
    EACH_EDGE(edge, program, node) {
        look_along(program, edge->to, &view->ways[edge->is_jump]);
        view->chances[edge->is_jump] = edge->chance;
    }
}

/* The kin of its word, and then its phrase. */
static uint32_t key_of_branch(const CarryProgram *program, const CarryNode *node, int width)
{
    if (!is_branch(node))
        return CARRY_NONE;
    return (width ? shared_phrase : shared_kin)(program,
                                                program->sites.items[node->end_site - 1].word);
}

/* For the branches whose blocks have code from a kin. Other marks have none. */
static uint32_t key_of_mark(uint64_t mark)
{
    return mark < CARRY_NONE ? CARRY_NONE - 1 - (uint32_t)mark : CARRY_NONE;
}

static void index_branch(Guesser *guesser, uint32_t key, const BranchView *view)
{
    if (key == CARRY_NONE)
        return;
    size_t place = *map_slot(guesser->arena, &guesser->keys, &key, sizeof key, guesser->ran.count);
    if (place == guesser->ran.count)
        LIST_PUSH(guesser->arena, &guesser->ran, (BranchViews){0});
    LIST_PUSH(guesser->arena, &guesser->ran.items[place], view);
}

static void index_old_branches(Guesser *guesser)
{
    EACH_OF(node, &guesser->old->nodes) {
        if (!is_branch(node) || node->count == 0)
            continue;
        BranchView *view = ARENA_NEW(guesser->arena, BranchView, 1);
        view_branch(guesser->old, node, view);
        for (int width = 0; width < 2; width++)
            index_branch(guesser, key_of_branch(guesser->old, node, width), view);
        for (size_t i = 0; i < view->own.count; i++)
            index_branch(guesser, key_of_mark(view->own.marks[i]), view);
    }
}

typedef struct {
    double score, ways; /* in all, and by where they lead */
    double lead; /* of the reading in which both jump the same way; below 0 if they are swapped */
} BranchLikeness;

static BranchLikeness compare_branches(const Guesser *guesser, const BranchView *old,
                                       const BranchView *new)
{
    const double same_test = 0.35;
    int conditions = guesser->old->nodes.items[old->node].code->last->condition ^
                     guesser->new->nodes.items[new->node].code->last->condition;
    double readings[2];
    for (int swap = 0; swap < 2; swap++)
        readings[swap] = likeness(&old->ways[0], &new->ways[swap]) +
                         likeness(&old->ways[1], &new->ways[!swap]) +
                         (conditions == swap ? same_test : 0);
    return (BranchLikeness){fmax(readings[0], readings[1]) + 3 * likeness(&old->own, &new->own),
                            fmax(readings[0], readings[1]), readings[0] - readings[1]};
}

static const BranchViews *find_branches(const Guesser *guesser, uint32_t key)
{
    size_t place;
    return key != CARRY_NONE && map_find(&guesser->keys, &key, sizeof key, &place)
               ? &guesser->ran.items[place]
               : NULL;
}

/* The compiler may give a branch the place of another word, or its condition may be rewritten. Then
 * it must lie in a block with the same words, and lead to the same places. */
static BranchViews find_lookalikes(const Guesser *guesser, const BranchView *view)
{
    const double least_ways = 0.8;
    BranchViews found = {0};
    for (size_t i = 0; i < view->own.count; i++) {
        const BranchViews *near = find_branches(guesser, key_of_mark(view->own.marks[i]));
        for (size_t k = 0; near && k < near->count; k++)
            if (compare_branches(guesser, near->items[k], view).ways >= least_ways)
                LIST_PUSH(guesser->arena, &found, near->items[k]);
    }
    return found;
}

static bool follow_counterparts(Guesser *guesser, CarryNode *node)
{
    const double sharpness = 8, clear_lead = 0.6, firm = 0.5, unsure = 1e-4;
    if (!is_branch(node))
        return false;
    BranchView view;
    view_branch(guesser->new, node, &view);
    const BranchViews *known = find_branches(guesser, key_of_branch(guesser->new, node, 0));
    known = known ? known : find_branches(guesser, key_of_branch(guesser->new, node, 1));
    BranchViews alike = known ? *known : find_lookalikes(guesser, &view);
    if (alike.count == 0)
        return false;
    double sum = 0, most = 0, ways[2] = {0}, mispredicts = 0, trust = 0;
    EACH_OF(each, &alike) {
        const CarryNode *old = &guesser->old->nodes.items[(*each)->node];
        BranchLikeness like = compare_branches(guesser, *each, &view);
        double weight = exp(sharpness * like.score) * old->count;
        for (int way = 0; way < 2; way++)
            ways[way] += weight * (*each)->chances[way ^ (like.lead < 0)];
        mispredicts += weight * old->mispredicts;
        trust += weight * fmin(fabs(like.lead) / clear_lead, 1);
        node->counterpart = weight > most ? (*each)->node : node->counterpart;
        most = fmax(most, weight);
        sum += weight;
    }
    node->mispredicts = mispredicts / sum;
    node->trust = trust / sum;
    double doubt = node->trust < firm ? unsure : 0;
    EACH_EDGE(edge, guesser->new, node)
        edge->chance = (ways[edge->is_jump] / sum + doubt) / (1 + 2 * doubt);
    return true;
}

/* ---- Branches that are new ---- */

static double count_ahead(const Guesser *guesser, uint32_t number, int depth)
{
    const CarryNode *node = &guesser->new->nodes.items[number];
    double count = landmarks_expect(guesser->landmarks, node);
    if (!isnan(count) || depth == DEEPEST_VIEW || node_ways(node) > 2)
        return count;
    EACH_EDGE(edge, guesser->new, node)
        count = fmax(count, count_ahead(guesser, edge->to, depth + 1));
    return count;
}

static double static_weight(const CarryProgram *program, const CarryNode *node,
                            const CarryEdge *edge)
{
    const double rare = 1e-4, leaving = 0.1;
    const CarryRoutine *routine = &program->routines.items[node->routine];
    uint32_t loop = node->code->cfg->loop;
    if (program->nodes.items[edge->to].code->is_rare)
        return rare;
    return loop != CFG_NONE && !cfg_loop_holds(routine->cfg, loop, edge->to - routine->first_node)
               ? leaving
               : 1;
}

static void follow_landmarks(const Guesser *guesser, CarryNode *node)
{
    double sum = 0, busiest = 0;
    bool all_known = true;
    EACH_EDGE(edge, guesser->new, node) {
        edge->chance = count_ahead(guesser, edge->to, 0);
        all_known &= !isnan(edge->chance);
        busiest = fmax(busiest, edge->chance);
    }
    double own = landmarks_expect(guesser->landmarks, node);
    bool follows = busiest > 0 && (all_known || node_ways(node) > 2);
    EACH_EDGE(edge, guesser->new, node) {
        if (edge->chance == 0 && (busiest > 0 || own > 0))
            edge->chance = 0;
        else if (follows)
            edge->chance = (fmax(edge->chance, 0) + 0.1) / (fmax(busiest, own) + 1);
        else
            edge->chance = static_weight(guesser->new, node, edge);
        sum += edge->chance;
    }
    EACH_EDGE(edge, guesser->new, node)
        edge->chance = sum > 0 ? edge->chance / sum : 1.0 / node_ways(node);
}

/* A jump through a table is as hard to predict as those of the routine were, and a call through a
 * pointer as those from its token. */
static void follow_indirect(const Guesser *guesser, CarryNode *node)
{
    const CarryProgram *old = guesser->old;
    uint32_t place = guesser->landmarks->of_site[CARRY_NEW][node->end_site - 1];
    uint32_t namesake = guesser->new->routines.items[node->routine].namesake;
    CarryIndexes alike = {0};
    if (place != CARRY_NONE)
        EACH_OF(site, &guesser->landmarks->all.items[place].sites[CARRY_OLD])
            LIST_PUSH(guesser->arena, &alike, old->sites.items[*site].node);
    if (node->code->has_table && namesake != CARRY_NONE &&
        (place == CARRY_NONE || guesser->landmarks->all.items[place].count == 0))
        EACH_NODE(other, old, &old->routines.items[namesake])
            if (other->code->has_table)
                LIST_PUSH(guesser->arena, &alike, (uint32_t)(other - old->nodes.items));
    double count = 0, mispredicts = 0;
    EACH_OF(number, &alike) {
        count += old->nodes.items[*number].count;
        mispredicts += old->nodes.items[*number].count * old->nodes.items[*number].mispredicts;
        node->counterpart = old->nodes.items[*number].count > 0 ? *number : node->counterpart;
    }
    node->mispredicts = count > 0 ? mispredicts / count : 0;
}

static void guess_node(Guesser *guesser, CarryNode *node)
{
    if (!follow_counterparts(guesser, node))
        follow_landmarks(guesser, node);
    if (node_size(node) > 0 && op_is_indirect(node->code->last) &&
        !node_has_twin(guesser->new, node))
        follow_indirect(guesser, node);
}

static void copy_twin(const Guesser *guesser, const CarryRoutine *routine)
{
    uint32_t number = guesser->old->routines.items[routine->twin].first_node;
    EACH_NODE(node, guesser->new, routine) {
        const CarryNode *old = &guesser->old->nodes.items[number];
        node->counterpart = number++;
        if (old->count == 0)
            continue;
        node->stop = old->stop;
        node->mispredicts = old->mispredicts;
        node->trust = 1;
        for (uint32_t i = 0; i < node_ways(node); i++)
            guesser->new->edges.items[node->first_edge + i].chance =
                guesser->old->edges.items[old->first_edge + i].chance;
    }
}

void branches_guess(Arena *arena, CarryProgram programs[2], const Landmarks *landmarks)
{
    Guesser guesser = {arena, &programs[CARRY_OLD], &programs[CARRY_NEW], landmarks};
    index_old_branches(&guesser);
    EACH_OF(routine, &guesser.new->routines) {
        if (routine->twin != CARRY_NONE)
            copy_twin(&guesser, routine);
        EACH_NODE(node, guesser.new, routine)
            if (node->trust == 0)
                guess_node(&guesser, node);
    }
}
