#include "carry/doubts.h"

#include "carry/rates.h"
#include "carry/shortcuts.h"

#include <math.h>

/* A sum of costs, and the node that adds most to it. */
typedef struct {
    double sum, most;
    const CarryNode *node;
} Culprits;

static void blame(Culprits *culprits, const CarryNode *node, double cost)
{
    culprits->sum += cost;
    culprits->node = cost > culprits->most ? node : culprits->node;
    culprits->most = fmax(culprits->most, cost);
}

const char *word_place(Arena *arena, const CarryProgram *program, uint32_t word)
{
    if (word == CARRY_NONE)
        return "an unknown line";
    const ExpandedToken *token = program->words.items[word].token;
    return arena_format(arena, "line %d of %s", token->line, file_name(token->file));
}

static const char *node_place(Arena *arena, const CarryProgram *program, const CarryNode *node)
{
    uint32_t word = CARRY_NONE;
    for (uint32_t i = node ? node->end_site : 0;
         node && word == CARRY_NONE && i-- > node->first_site;)
        word = program->sites.items[i].word;
    return word_place(arena, program, word);
}

static double cost_of(const Carried *carried, int side, const CarryNode *node)
{
    return node->count * carried->costs[side][node - carried->programs[side].nodes.items];
}

static double run_cycles(const Carried *carried)
{
    return (double)(carried->run->total->cycles + carried->run->total->kernel_cycles);
}

/* The part of it that comes from words with no kin. A call's cost is mostly its callee's. */
static double novelty(const Carried *carried, int side, const CarryNode *node)
{
    const CarryProgram *program = &carried->programs[side];
    if (node_calls_out(node) && carried->landmarks.of_site[side][node->end_site - 1] == CARRY_NONE)
        return 1;
    double known = 0, novel = 0;
    EACH_SITE(site, program, node) {
        known += site->word != CARRY_NONE;
        novel += site->word != CARRY_NONE && shared_kin(program, site->word) == CARRY_NONE;
    }
    return known > 0 ? novel / known : 0;
}

static Culprits find_novel(const Carried *carried, int side)
{
    Culprits novel = {0};
    EACH_OF(node, &carried->programs[side].nodes)
        if (!node_has_twin(&carried->programs[side], node))
            blame(&novel, node, cost_of(carried, side, node) * novelty(carried, side, node));
    return novel;
}

/* Even with the right counts, the replay of other instructions is a little off. */
static Doubt doubt_model(const Carried *carried)
{
    const double of_changed = 0.022;
    double changed = 0;
    EACH_OF(node, &carried->programs[CARRY_OLD].nodes)
        if (!node_has_twin(&carried->programs[CARRY_OLD], node))
            changed += cost_of(carried, CARRY_OLD, node);
    return (Doubt){of_changed * changed, of_changed * changed,
                   "the difference is within the error of the replay"};
}

static Doubt doubt_counts(Arena *arena, const Carried *carried)
{
    const double *costs = carried->costs[CARRY_NEW];
    return (Doubt){
        fabs(fit_slack(carried->fitter, costs, -1)), fabs(fit_slack(carried->fitter, costs, 1)),
        arena_format(
            arena, "the run does not tell how often the edited code runs, as on %s",
            node_place(arena, &carried->programs[CARRY_NEW], find_novel(carried, CARRY_NEW).node))};
}

static Doubt doubt_shortcut(Arena *arena, const Carried *carried)
{
    const CarryProgram *new = &carried->programs[CARRY_NEW];
    Shortcut shortcut =
        shortcut_find(arena, new, program_include_callees(arena, new, carried->costs[CARRY_NEW]));
    return (Doubt){shortcut.saving, 0,
                   arena_format(arena,
                                "the branch on %s skips work, and the run does not tell how often",
                                word_place(arena, new, shortcut.word))};
}

/* If much code is replaced by other code, the latter may be a new algorithm. */
static Doubt doubt_rewrite(Arena *arena, const Carried *carried)
{
    const double part = 0.5;
    Culprits gone = find_novel(carried, CARRY_OLD);
    return (Doubt){
        0, part * gone.sum,
        arena_format(arena,
                     "the busy code on %s is gone, and the run does not tell what does its work",
                     node_place(arena, &carried->programs[CARRY_OLD], gone.node))};
}

/* From -1 for none to 1 for endlessly many. */
static double miss_of(double count, double expected)
{
    return (count - expected) / fmax(fmax(count, expected), 1);
}

/* How many times as often as before the site's routine is called; 1 if that is unknown. */
static double call_ratio(const Carried *carried, const CarrySite *site)
{
    const CarryProgram *new = &carried->programs[CARRY_NEW];
    const CarryRoutine *routine = &new->routines.items[new->nodes.items[site->node].routine];
    double before = routine->namesake == CARRY_NONE
                        ? 0
                        : carried->programs[CARRY_OLD].routines.items[routine->namesake].entries;
    return before > 0 ? routine->entries / before : 1;
}

/* It is excused, as far as that is believed, if its function is called more or less often. */
static double landmark_miss(const Carried *carried, const Landmark *landmark)
{
    const CarryProgram *new = &carried->programs[CARRY_NEW];
    const CarrySite *site = &new->sites.items[landmark->sites[CARRY_NEW].items[0]];
    double count = landmark_fitted_count(new, landmark), belief = fit_belief(carried->fitter);
    double bare = miss_of(count, landmark->count), excused = bare;
    double factors[] = {fit_factor(carried->fitter, new->words.items[site->word].body),
                        call_ratio(carried, site)};
    for (size_t i = 0; count >= 0.5 && i < COUNT_OF(factors); i++) {
        double miss = miss_of(count, factors[i] * landmark->count);
        excused = fabs(miss) < fabs(excused) ? miss : excused;
    }
    return (1 - belief) * bare + belief * excused;
}

/* For each node, the least by which all its landmarks miss in one direction; NAN if it has none. */
static const double *find_misses(Arena *arena, const Carried *carried, int side)
{
    const CarryProgram *program = &carried->programs[side];
    const double of_idle = 0.6; /* which are often matched by chance */
    double *misses = ARENA_NEW(arena, double, program->nodes.count);
    for (size_t i = 0; i < program->nodes.count; i++)
        misses[i] = NAN;
    EACH_OF(landmark, &carried->landmarks.all) {
        double miss = fmax((side ? 1 : -1) * landmark_miss(carried, landmark), 0) *
                      (landmark->count > 0 ? 1 : of_idle);
        EACH_OF(site, &landmark->sites[side]) {
            double *own = &misses[program->sites.items[*site].node];
            *own = landmark->sites[CARRY_OLD].count > 0 ? fmin(*own, miss) : *own;
        }
    }
    return misses;
}

/* Lost work makes the estimate too low, and excess too high. Either is a sign of a poor match. */
static Doubt doubt_flow(Arena *arena, const Carried *carried)
{
    const double opposite = 0.3;
    Culprits off[2] = {0}; /* old nodes that now run less, and new ones that run more */
    for (int side = CARRY_OLD; side <= CARRY_NEW; side++) {
        const double *miss = find_misses(arena, carried, side);
        EACH_OF(node, &carried->programs[side].nodes)
            blame(&off[side], node, cost_of(carried, side, node) * fmax(*miss++, 0));
    }
    int side = off[CARRY_NEW].sum > off[CARRY_OLD].sum;
    return (Doubt){
        off[CARRY_NEW].sum + opposite * off[CARRY_OLD].sum,
        off[CARRY_OLD].sum + opposite * off[CARRY_NEW].sum,
        arena_format(
            arena,
            "the edit may change how much work is done: the run's counts do not fit around %s",
            node_place(arena, &carried->programs[side], off[side].node))};
}

/* A new branch may be as hard to predict, for its odds, as the run's branches were. */
static Doubt doubt_mispredicts(Arena *arena, const Carried *carried)
{
    const double part = 0.4, cycles_each = 17, least_hardness = 0.2;
    const CarryProgram *old = &carried->programs[CARRY_OLD], *new = &carried->programs[CARRY_NEW];
    double mispredicts = 0, surprises = 1, dealt = 0;
    EACH_OF(node, &old->nodes) {
        mispredicts += node->count * node->mispredicts;
        surprises += node->count * node_surprise(old, node);
    }
    Culprits fresh = {0};
    EACH_OF(node, &new->nodes)
        if (node->counterpart == CARRY_NONE) {
            dealt += node->count * node->mispredicts;
            blame(&fresh, node, node->count * node_surprise(new, node));
        }
    double hardness = fmin(fmax(mispredicts / surprises, least_hardness), 1);
    double scale = part * cycles_each / run_cycles(carried);
    return (Doubt){scale * dealt, scale * fmax(hardness * fresh.sum, dealt),
                   arena_format(arena,
                                "the run does not tell how well the branch on %s is predicted",
                                node_place(arena, new, fresh.node))};
}

/* A call costs what its arguments ask for. */
static Doubt doubt_calls(Arena *arena, const Carried *carried)
{
    const double part = 0.6;
    const CarryProgram *new = &carried->programs[CARRY_NEW];
    Culprits fresh = {0};
    EACH_OF(node, &new->nodes)
        if (node_calls_out(node) && !node_has_twin(new, node) &&
            carried->landmarks.of_site[CARRY_NEW][node->end_site - 1] == CARRY_NONE)
            blame(&fresh, node, node->count * node_outside(new, node) / run_cycles(carried));
    return (Doubt){part * fresh.sum, part * fresh.sum,
                   arena_format(arena, "the run does not tell what the call on %s costs",
                                node_place(arena, new, fresh.node))};
}

/* With all that it calls. A loop that the compiler has unrolled away counts as its whole routine.
 */
static double loop_cost(const CarryProgram *program, const double *costs, const ChangedBound *bound)
{
    enum { AFTER = 8 };
    double most = 0;
    bool has_code = false;
    for (int is_loose = 0; is_loose < 2 && !has_code; is_loose++)
        EACH_OF(site, &program->sites) {
            const CarryNode *own = &program->nodes.items[site->node];
            const CarryRoutine *routine = &program->routines.items[own->routine];
            uint32_t loop = own->code->cfg->loop;
            if (site->word == CARRY_NONE || own->count < 0.5 ||
                (is_loose ? program->words.items[site->word].body !=
                                program->words.items[bound->word].body
                          : loop == CFG_NONE || site->word < bound->first_word ||
                                site->word > bound->word + AFTER))
                continue;
            double cost = 0;
            for (uint32_t i = routine->first_node; i < routine->end_node; i++)
                if (is_loose || cfg_loop_holds(routine->cfg, loop, i - routine->first_node))
                    cost += program->nodes.items[i].count * costs[i];
            most = fmax(most, cost);
            has_code = true;
        }
    return most;
}

/* The loop's trips may have changed as its number has, in either direction. */
static Doubt doubt_bounds(Arena *arena, const Carried *carried)
{
    const CarryProgram *new = &carried->programs[CARRY_NEW];
    const double *costs = program_include_callees(arena, new, carried->costs[CARRY_NEW]);
    Doubt gravest = {0, 0, ""};
    EACH_OF(bound, &carried->constants.bounds) {
        double cost = loop_cost(new, costs, bound);
        if (cost * (bound->ratio - 1) > gravest.above)
            gravest = (Doubt){
                cost * (1 - 1 / bound->ratio), cost * (bound->ratio - 1),
                arena_format(
                    arena, "a number that controls the loop on %s has changed, and so may its work",
                    word_place(arena, new, bound->word))};
    }
    return gravest;
}

Doubts doubts_find(Arena *arena, const Carried *carried)
{
    Doubt (*const finders[])(Arena *, const Carried *) = {
        doubt_bounds, doubt_counts,      doubt_shortcut, doubt_rewrite,
        doubt_flow,   doubt_mispredicts, doubt_calls};
    Doubts doubts = {0};
    LIST_PUSH(arena, &doubts, doubt_model(carried));
    for (size_t i = 0; i < COUNT_OF(finders); i++)
        LIST_PUSH(arena, &doubts, finders[i](arena, carried));
    return doubts;
}
