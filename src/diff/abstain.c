/* Tricks whose cost a replay sees, but not all of their benefit. */
#include "diff/abstain.h"

#include <math.h>
#include <string.h>

static const double halfway = 2; /* what a search saves that ends at a random place */

static bool prefetches(const WalkTrace *trace)
{
    for (size_t i = 0; i < trace->passes.count; i++)
        if (trace->passes.items[i].block->prefetches)
            return true;
    return false;
}

/* By a loop that ends before the one which loads it begins. */
static bool was_stored(const WalkTrace *trace, const Stream *load)
{
    for (const Stream *store = trace->streams.items; store < load; store++)
        if (store->op->stores && store->region == load->region && store->nest > 0 &&
            !trace_within(trace, store->nest, load->nest) &&
            !trace_within(trace, load->nest, store->nest))
            return true;
    return false;
}

static bool loads_own_data(const WalkTrace *trace, uint32_t nest)
{
    for (const Stream *load = trace->streams.items;
         load < trace->streams.items + trace->streams.count; load++)
        if (load->nest == nest && load->op->loads && !load->op->stores && !load->is_single &&
            was_stored(trace, load))
            return true;
    return false;
}

static bool sorts(const WalkTrace *trace)
{
    for (const Pass *pass = trace->passes.items; pass < trace->passes.items + trace->passes.count;
         pass++)
        if (pass->is_stepped_over && pass->block->call->name &&
            strstr(pass->block->call->name, "sort"))
            return true;
    return false;
}

/* What a walk stores in an array is noise when it is read again, though it may have been sorted. */
static bool rearranges(const WalkTrace *trace)
{
    for (const Stream *stream = trace->streams.items;
         stream < trace->streams.items + trace->streams.count; stream++)
        if (isinf(stream->strides[stream_depth(trace, stream)]) && stream->misses[0] > 0.5 &&
            loads_own_data(trace, stream->nest))
            return true;
    for (const Branch *branch = trace->branches.items;
         branch < trace->branches.items + trace->branches.count; branch++)
        if (branch->doubt > 0 && loads_own_data(trace, branch->nest))
            return true;
    return sorts(trace);
}

/* Searches that were walked to their bounds; or only those that an outer loop repeats. */
static bool searches(const WalkTrace *trace, bool must_repeat)
{
    for (const Nest *nest = trace->nests.items; nest < trace->nests.items + trace->nests.count;
         nest++)
        if (nest->data_exit && nest->kind == TRIPS_COMPUTED && !nest->is_split &&
            (!must_repeat || (nest->breaks && nest->trips > LONGEST_SEARCH)))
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
