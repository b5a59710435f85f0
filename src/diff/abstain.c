/* Tricks whose cost a replay sees, but not all of their benefit. */
#include "diff/abstain.h"

#include <math.h>
#include <string.h>

static const double halfway = 2; /* what a search saves that ends at a random place */

static bool prefetches(const WalkTrace *trace)
{
    for (size_t i = 0; i < trace->executions.count; i++)
        if (trace->executions.items[i].block->prefetches)
            return true;
    return false;
}

/* By a loop that ends before the one which loads it begins. */
static bool was_stored(const WalkTrace *trace, const AccessFacts *load)
{
    for (const AccessFacts *store = trace->facts.accesses.items; store < load; store++)
        if (store->op->stores && store->object == load->object && store->loop > 0 &&
            !loop_is_within(&trace->facts, store->loop, load->loop) &&
            !loop_is_within(&trace->facts, load->loop, store->loop))
            return true;
    return false;
}

static bool loads_own_data(const WalkTrace *trace, uint32_t loop)
{
    EACH_ACCESS(load, &trace->facts)
        if (load->loop == loop && load->op->loads && !load->op->stores && !load->is_scalar &&
            was_stored(trace, load))
            return true;
    return false;
}

static bool sorts(const WalkTrace *trace)
{
    EACH_EXECUTION(execution, trace)
        if (execution->is_stepped_over && execution->block->call->name &&
            strstr(execution->block->call->name, "sort"))
            return true;
    return false;
}

/* What a walk stores in an array is noise when it is read again, though it may have been sorted. */
static bool rearranges(const WalkTrace *trace)
{
    EACH_ACCESS(access, &trace->facts)
        if (isinf(access->strides[access_depth(&trace->facts, access)]) &&
            access->misses[0] > 0.5 && loads_own_data(trace, access->loop))
            return true;
    EACH_BRANCH(branch, &trace->facts)
        if (branch->mispredict_rate > 0 && loads_own_data(trace, branch->loop))
            return true;
    return sorts(trace);
}

/* Searches that were walked to their bounds; or only those that an outer loop repeats. */
static bool searches(const WalkTrace *trace, bool must_repeat)
{
    for (const LoopFacts *loop = trace->facts.loops.items;
         loop < trace->facts.loops.items + trace->facts.loops.count; loop++)
        if (loop->data_exit && loop->kind == TRIPS_COMPUTED && !loop->is_split &&
            (!must_repeat || (loop->breaks && loop->trips > LONGEST_SEARCH)))
            return true;
    return false;
}

const char *find_unseen_benefit(const WalkTrace *winner, const WalkTrace *loser, double ratio)
{
    if (prefetches(loser) && !prefetches(winner))
        return "it depends on how early its prefetches come";
    if (rearranges(loser) && !rearranges(winner))
        return "it depends on the order into which one version puts its data";
    if ((searches(loser, false) && !searches(winner, false) && ratio < halfway) ||
        (searches(winner, true) && !searches(loser, false)))
        return "it depends on how soon a search ends";
    return NULL;
}
