#include "project/predict/rank.h"

#include <stdlib.h>

typedef struct {
    double key;
    const FunctionResult *function;
} RankedFunction;

static int by_falling_key(const void *left, const void *right)
{
    const RankedFunction *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? 1 : -1;
    return (a->function > b->function) - (a->function < b->function);
}

static void rank(Arena *arena, Result *result, double (*key)(const FunctionResult *))
{
    size_t count = result->functions.count;
    RankedFunction *order = ARENA_NEW(arena, RankedFunction, count);
    FunctionResult *ranked = ARENA_NEW(arena, FunctionResult, count);
    for (size_t i = 0; i < count; i++)
        order[i] = (RankedFunction){key(&result->functions.items[i]), &result->functions.items[i]};
    qsort(order, count, sizeof *order, by_falling_key);
    for (size_t i = 0; i < count; i++)
        ranked[i] = *order[i].function;
    result->functions.items = ranked;
    result->functions.capacity = count;
}

static double cost_of(const FunctionResult *function)
{
    return function->measured ? 1 + function->measured->weight : function->confidence.cost;
}

void rank_by_cost(Arena *arena, Result *forecast)
{
    rank(arena, forecast, cost_of);
}

/* Findings from a run come before assumed ones, and the run's time orders the functions with none.
 */
static double saving_of(const FunctionResult *function)
{
    const double beyond_any_call = 1e30;
    if (function->findings.count == 0)
        return (function->measured ? function->measured->weight : 0) - 2;
    const Finding *best = function->findings.items;
    return finding_is_from_run(best) ? beyond_any_call * best->saved : best->saved;
}

void rank_by_findings(Arena *arena, Result *explanation)
{
    rank(arena, explanation, saving_of);
}
