/* Both versions are costed by the same replay, so most of its error cancels in their difference.
 * The doubts add in quadrature, each side of the range by itself. */
#include "carry/judge.h"

#include "carry/parts.h"

#include <math.h>

#define LEAST_CHANGE 0.02 /* that gets a verdict */
#define LOWEST (-0.99)

/* Scales a replay's cycles to those of the run. */
static double find_pace(const CarryProgram *old)
{
    double ran = 0, replayed = 0;
    EACH_OF(routine, &old->routines)
        ran += routine->ran_cycles;
    EACH_OF(node, &old->nodes) {
        replayed += node->count * node->cycles;
        EACH_SITE(site, old, node)
            ran -= site->op->is_repeated ? node->count * site->outside : 0;
    }
    return replayed > 0 && ran > 0 ? ran / replayed : 1;
}

static void price_nodes(Arena *scratch, Carried *carried)
{
    double pace = find_pace(&carried->programs[CARRY_OLD]);
    double cycles =
        fmax((double)(carried->run->total->cycles + carried->run->total->kernel_cycles), 1);
    for (int side = CARRY_OLD; side <= CARRY_NEW; side++) {
        const CarryProgram *program = &carried->programs[side];
        double *cost = carried->costs[side] = ARENA_NEW(scratch, double, program->nodes.count);
        EACH_OF(node, &program->nodes)
            *cost++ = (pace * node->cycles + node_outside(program, node)) / cycles;
    }
}

static double total_cost(const Carried *carried, int side)
{
    double total = 0;
    for (size_t i = 0; i < carried->programs[side].nodes.count; i++)
        total += carried->programs[side].nodes.items[i].count * carried->costs[side][i];
    return total;
}

/* Twins may differ in which variables they name, so a function that names one must keep its names.
 */
static bool runs_same_code(const CarryProgram *old)
{
    EACH_OF(routine, &old->routines)
        if (routine->entries > 0 && routine->twin == CARRY_NONE)
            return false;
    EACH_OF(site, &old->sites) {
        if (!site->op->is_absolute || site->word == CARRY_NONE ||
            old->nodes.items[site->node].count == 0)
            continue;
        const CarryBody *body = &old->bodies.items[old->words.items[site->word].body];
        for (uint32_t i = body->first_word; i < body->end_word; i++)
            if (token_is_name(old->words.items[i].token) &&
                (!old->words.items[i].is_matched || old->words.items[i].is_replaced))
                return false;
    }
    return true;
}

/* The replay's error grows with the change that it finds. */
static Estimate find_range(double value, const Doubts *doubts)
{
    const double of_change = 0.3;
    double below = of_change * fmin(fabs(value), 1 + value), above = of_change * fabs(value);
    EACH_OF(doubt, doubts) {
        below = hypot(below, doubt->below);
        above = hypot(above, doubt->above);
    }
    return (Estimate){value, fmax(value - below, LOWEST), value + above};
}

/* The one that most keeps the range from leaving zero. */
static const char *gravest_reason(double value, const Doubts *doubts)
{
    const char *reason = "the difference is under 2%, which is too small to tell without a run";
    double most = LEAST_CHANGE;
    EACH_OF(doubt, doubts) {
        double size = fabs(value) < LEAST_CHANGE ? fmax(doubt->below, doubt->above)
                      : value > 0                ? doubt->below
                                                 : doubt->above;
        if (size > most || (doubt == doubts->items && fabs(value) >= LEAST_CHANGE)) {
            reason = doubt->reason;
            most = size;
        }
    }
    return reason;
}

static Estimate reverse(Estimate change)
{
    return (Estimate){1 / (1 + change.value) - 1, 1 / (1 + change.high) - 1,
                      1 / (1 + change.low) - 1};
}

static void judge_change(Arena *arena, Arena *scratch, const Carried *carried, CarriedDiff *diff)
{
    double value = fmax(total_cost(carried, CARRY_NEW) - total_cost(carried, CARRY_OLD), LOWEST);
    Doubts doubts = doubts_find(scratch, carried);
    Estimate change = find_range(value, &doubts);
    diff->change = carried->is_reversed ? reverse(change) : change;
    if (fabs(value) < LEAST_CHANGE || !(change.low > 0 || change.high < 0))
        diff->reason = arena_string(arena, gravest_reason(value, &doubts));
    else
        diff->verdict = diff->change.value > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
    diff->has_change = !diff->reason || change.high - change.low < 1;
}

/* Where the instructions show no difference, a changed constant may hide any. */
static void mind_constants(Arena *arena, const Carried *carried, CarriedDiff *diff)
{
    const ChangedConstants *constants = &carried->constants;
    const char *subject = "a constant or an initial value outside functions";
    if (constants->anywhere != CARRY_NONE)
        subject =
            arena_format(arena, "the constant on %s",
                         word_place(arena, &carried->programs[CARRY_NEW], constants->anywhere));
    else if (!constants->data_differs)
        return;
    if (diff->verdict < VERDICT_UNCLEAR) {
        diff->assumes =
            arena_format(arena, "%s has changed, but not the work that depends on it", subject);
    } else if (diff->has_change && fabs(diff->change.value) < LEAST_CHANGE) {
        diff->verdict = VERDICT_UNCLEAR;
        diff->reason = arena_format(
            arena, "%s has changed, and the run does not tell what that does", subject);
        diff->has_change = false;
    }
}

void judge_carried(Arena *arena, Arena *scratch, Carried *carried, CarriedDiff *diff)
{
    price_nodes(scratch, carried);
    carried->constants = constants_compare(scratch, carried->programs);
    if (runs_same_code(&carried->programs[CARRY_OLD])) {
        diff->verdict = VERDICT_UNCHANGED;
        diff->has_change = true;
    } else {
        judge_change(arena, scratch, carried, diff);
    }
    mind_constants(arena, carried, diff);
    parts_list(arena, scratch, carried, diff);
}
