/* Time in the allocator. The tracer counts every block, so the counts here are exact. */
#include "explain/run/review.h"

#include "base/text.h"

#include <math.h>

enum { NAMED_SITES = 4, FREE_LIST_STEP = 9 /* micro-ops */ };

static const ObservedData *busiest_below(const ObservedRun *run, const ObservedData *above)
{
    const ObservedData *best = NULL;
    for (size_t i = 0; i < run->data.count; i++) {
        const ObservedData *data = run->data.items[i];
        if (!data->site || data->count == 0)
            continue;
        bool is_below = !above || data->count < above->count ||
                        (data->count == above->count && data->site->offset > above->site->offset);
        if (is_below && (!best || data->count > best->count ||
                         (data->count == best->count && data->site->offset < best->site->offset)))
            best = data;
    }
    return best;
}

static const char *describe_sites(const RunReview *review, double all)
{
    StringList sites = {0};
    const ObservedData *data = NULL;
    while (sites.count < NAMED_SITES && (data = busiest_below(review->run, data)) &&
           (double)data->count >= all / 30)
        LIST_PUSH(review->arena, &sites,
                  PHRASE(review, "%s from %s, of %s on average",
                         phrase_percent(review, (double)data->count / all),
                         phrase_place(review, data->site),
                         text_bytes(review->arena, (double)data->bytes / (double)data->count)));
    const char *text = "";
    for (size_t i = 0; i < sites.count; i++)
        text = PHRASE(review, "%s; %s", text, sites.items[i]);
    return text;
}

/* Where the program's own code reaches the allocator. */
static const char *describe_entry(const RunReview *review)
{
    const ObservedInstruction *entry = NULL;
    EACH_OBSERVED(call, &review->run->instructions)
        if (call->own && call->call && call->call->name &&
            !text_matches(call->call->name, "free operator?delete*") &&
            (!entry || call->call->allocator_cycles > entry->call->allocator_cycles))
            entry = call;
    if (!entry || text_matches(entry->call->name, "*::* operator?new* __r*alloc*"))
        return "replace the global operator new and delete";
    return PHRASE(review, "the busiest call of `%s` is in %s", entry->call->name,
                  phrase_place(review, entry->site));
}

static void review_churn(RunReview *review)
{
    const ObservedRun *run = review->run;
    const ObservedData *busiest = busiest_below(run, NULL);
    double all = 0, small = 0, steps = 0;
    for (size_t i = 0; i < run->data.count; i++) {
        all += run->data.items[i]->kind == DATA_HEAP ? (double)run->data.items[i]->count : 0;
        small += (double)run->data.items[i]->small;
    }
    for (size_t i = 0; i < run->profile->causes.allocations.count; i++)
        steps += (double)run->profile->causes.allocations.items[i]->small_steps;
    if (!busiest || all < 1000 || steps > 0.9 * all) /* that is slow growth */
        return;
    const char *pool = PHRASE(review,
                              "cut small blocks from large chunks, and keep freed ones on a list "
                              "for each size and thread; %s",
                              describe_entry(review));
    review_propose(
        review,
        (Proposal){
            RULE_ALLOCATION_CHURN,
            REACH_MORE,
            busiest->site,
            run->allocator_cycles,
            PHRASE(review,
                   "the allocator takes %s of the run for %s blocks, of which %s have up to 256 "
                   "bytes%s",
                   phrase_share(review, run->allocator_cycles), phrase_count(review, all),
                   phrase_percent(review, small / all), describe_sites(review, all)),
            (double)busiest->count >= 0.8 * all
                ? PHRASE(
                      review,
                      "put these blocks on the stack, or allocate once and reuse them; or else %s",
                      pool)
                : pool,
            {.replaces_allocator = true, .stand_in = {FREE_LIST_STEP}},
            .spared = (1 - small / all) / 2});
}

/* The call that reallocates is the innermost own one, which may lie in a wrapper. */
static void review_growth(RunReview *review, const AllocationSite *site)
{
    const ObservedRun *run = review->run;
    const InstructionProfile *own = allocation_own_site(run->profile, site);
    if (!own || site->small_steps < 1000 || 2 * site->small_steps < site->count)
        return;
    size_t depth = 0;
    while (!profile_own_function(run->profile, site->callers[depth]))
        depth++;
    EACH_OBSERVED(
        call,
        &observed_function(run, profile_own_function(run->profile, site->callers[depth]))->own) {
        if (call->site != site->callers[depth] || !call->call)
            continue;
        double part = fmin((double)site->small_steps / call->executions, 1);
        Proposal proposal = {
            RULE_SLOW_GROWTH,
            REACH_WHOLE,
            own,
            part * call->call->library_cycles,
            PHRASE(review,
                   "%s calls of `realloc` each grow a block by under a quarter, to %s on average",
                   phrase_count(review, (double)site->small_steps),
                   text_bytes(review->arena, (double)site->bytes / (double)site->count)),
            "keep the block's capacity beside its length, and double it when it is full",
            {.stand_in = {4}},
            1 - part};
        remedy_add(review, &proposal.remedy, (Change){call, .replaces_call = true});
        review_propose(review, proposal);
    }
}

void review_allocations(RunReview *review)
{
    const Causes *causes = &review->run->profile->causes;
    review_churn(review);
    for (size_t i = 0; i < causes->allocations.count; i++)
        review_growth(review, causes->allocations.items[i]);
}
