/* Loops whose rounds wait for each other, through registers or through memory. */
#include "explain/rule_context.h"

#include <math.h>

enum { SHORTEST_RECURRENCE = 3, SHORTEST_GENERATOR = 5, INTERLEAVED = 4, LOCK_PREFIX = 1 };
static const double binding = 0.5; /* of a round's time, that a chain must take to be blamed */
static const double overlap = 0.6; /* of a chain: a round that is any faster overlaps other runs */

static bool is_float_step(const Op *op)
{
    return op->operation == OPERATION_FLOAT_ADD || op->operation == OPERATION_FLOAT_MULTIPLY ||
           op->operation == OPERATION_FLOAT_COMPARE || op->operation == OPERATION_MULTIPLY_ADD;
}

/* Only one kind of operation, whose results nothing else needs, can be put in another order. This
 * and the next return whether the chain is of their kind. */
static bool check_reduction(RuleContext *inquiry, uint32_t nest, const Chain *chain)
{
    const Op *step = NULL;
    for (const ChainLink *link = chain->links.items; link < chain->links.items + chain->links.count;
         link++) {
        if (link->is_shared || link->is_forwarded || link->is_chased ||
            !(op_is_copy(link->op) ||
              (is_float_step(link->op) && (!step || step->operation == link->op->operation))))
            return false;
        step = step || op_is_copy(link->op) ? step : link->op;
    }
    if (!step)
        return false;
    const char *what = step->operation == OPERATION_FLOAT_MULTIPLY  ? "multiplication"
                       : step->operation == OPERATION_FLOAT_COMPARE ? "minimum or maximum"
                                                                    : "addition";
    inquiry_report(inquiry,
                   (Finding){RULE_REDUCTION_CHAIN, inquiry_line(inquiry, step),
                             SAY(inquiry,
                                 "each floating-point %s waits %d cycles for the one before, and "
                                 "the compiler may not reorder them",
                                 what, inquiry->analysis->cpu->timings[step->operation].latency),
                             "keep four accumulators and combine them after the loop, or allow "
                             "that with -ffast-math",
                             "a slightly different rounding is acceptable"},
                   inquiry_gain(inquiry, nest, (Idealization){.float_latency = true}));
    return true;
}

/* What the compiler keeps on the stack is not the programmer's to move. */
static bool check_forwarding(RuleContext *inquiry, uint32_t nest, const Chain *chain)
{
    const ChainLink *link = chain->links.items, *end = link + chain->links.count;
    while (link < end && !(link->is_forwarded && link->stream != TRACE_NONE))
        link++;
    if (link == end)
        return false;
    const Stream *stream = &inquiry->trace->streams.items[link->stream];
    const char *name =
        stream->input >= 0 && stream->is_single
            ? SAY(inquiry, "`%s`", inquiry->synthetic->inputs.items[stream->input].name)
            : inquiry_region(inquiry, stream->region);
    Finding finding = {
        RULE_STORE_LOAD_CHAIN, inquiry_line(inquiry, link->op),
        SAY(inquiry,
            "each round loads from %s what the last one stored, which makes a chain of %.0f cycles",
            name, chain->cycles),
        "carry the value in a local variable, and store it when it is finished"};
    double most = inquiry->analysis->cpu->core.forward_latency + 1, saved[2];
    if (stream->origins & inquiry->synthetic->arrays && !stream->is_single) {
        most = chain->cycles * 3 / 4;
        finding.fix = "count into four tables in turn, and add them up after the loop";
        finding.assumes = SAY(inquiry, "%s often has the same value several times in a row",
                              inquiry_data(inquiry, stream->origins));
    }
    for (int is_best_case = 0; is_best_case < 2; is_best_case++)
        saved[is_best_case] =
            fmin(most * inquiry->trace->nests.items[nest].iterations,
                 inquiry_saved(inquiry, nest, is_best_case, (Idealization){.forwarding = true}));
    inquiry_report(inquiry, finding, inquiry_saving(inquiry, nest, saved[true], saved[false]));
    return true;
}

/* The cycles of a round that waits for nothing. A branch is fused with its comparison. */
static double issue_cycles(const RuleContext *inquiry, uint32_t nest)
{
    const Visits *visits = &inquiry->visits[nest];
    double instructions = 0;
    for (const Visit *visit = visits->items; visit < visits->items + visits->count; visit++)
        instructions += visit->executions *
                        (visit->block->count - (visit->block->last->operation == OPERATION_BRANCH));
    return instructions / inquiry->trace->nests.items[nest].iterations /
           cpu_issue_width(inquiry->analysis->cpu);
}

/* If a round took `cycles` with its data in cache. */
static Gain gain_at(RuleContext *inquiry, uint32_t nest, double cycles)
{
    double saved =
        inquiry_cycles(inquiry, nest, true) - cycles * inquiry->trace->nests.items[nest].iterations;
    return inquiry_saving(inquiry, nest, saved, saved);
}

/* The slowest link; or NULL if a division or a linked structure is in it, as those have rules. */
static const ChainLink *slowest_link(const RuleContext *inquiry, const Chain *chain)
{
    const ChainLink *slowest = NULL;
    for (const ChainLink *link = chain->links.items; link < chain->links.items + chain->links.count;
         link++) {
        if (op_divides(link->op) ||
            (link->stream != TRACE_NONE &&
             inquiry->trace->streams.items[link->stream].origins & inquiry->synthetic->links))
            return NULL;
        slowest = !slowest || link->cycles > slowest->cycles ? link : slowest;
    }
    return slowest;
}

static bool has_streams(const WalkTrace *trace, uint32_t nest)
{
    for (size_t i = 0; i < trace->streams.count; i++)
        if (trace_within(trace, nest, trace->streams.items[i].nest) &&
            trace->streams.items[i].nest > 0)
            return true;
    return false;
}

/* A short chain that goes through no data is more often a brief calculation than a generator. */
static void check_recurrence(RuleContext *inquiry, uint32_t nest, const Chain *chain)
{
    const ChainLink *link = slowest_link(inquiry, chain);
    if (!link || round(chain->cycles) <
                     (has_streams(inquiry->trace, nest) ? SHORTEST_RECURRENCE : SHORTEST_GENERATOR))
        return;
    double least = fmax(issue_cycles(inquiry, nest), chain->cycles / INTERLEAVED);
    inquiry_report(
        inquiry,
        (Finding){RULE_RECURRENCE, inquiry_line(inquiry, link->op),
                  SAY(inquiry,
                      "each round waits %.0f cycles for %s of the one before, while its "
                      "instructions need only %.1f",
                      chain->cycles, link->is_chased ? "a look-up" : "a result",
                      issue_cycles(inquiry, nest)),
                  "work on several independent sequences in one loop, or take several steps at "
                  "once, with what does not need the last result worked out beside the chain"},
        gain_at(inquiry, nest, least));
}

/* ---- Waits that are no chain of results ---- */

/* An atomic update of one place, in every round. */
static void check_atomics(RuleContext *inquiry, uint32_t nest)
{
    const WalkTrace *trace = inquiry->trace;
    for (const Stream *stream = trace->streams.items;
         stream < trace->streams.items + trace->streams.count; stream++) {
        if (stream->nest != nest || !(stream->op->prefixes & LOCK_PREFIX) ||
            stream->executions < trace->nests.items[nest].iterations / 4)
            continue;
        inquiry_report(
            inquiry,
            (Finding){RULE_STORE_LOAD_CHAIN, inquiry_line(inquiry, stream->op),
                      SAY(inquiry, "each atomic update of %s waits for all earlier stores",
                          inquiry_region(inquiry, stream->region)),
                      "add up in local variables, and update the shared ones once after the loop",
                      "other threads need not see each step"},
            gain_at(inquiry, nest, fmax(issue_cycles(inquiry, nest), 1)));
        return;
    }
}

void check_chains(RuleContext *inquiry, uint32_t nest)
{
    const Chain *chain = inquiry_chain(inquiry, nest);
    size_t before = inquiry->findings.count;
    check_atomics(inquiry, nest);
    if (inquiry->findings.count > before ||
        chain->cycles <= binding * inquiry_round_cycles(inquiry, nest, false))
        return;
    if (check_reduction(inquiry, nest, chain) || check_forwarding(inquiry, nest, chain)) {
        inquiry->hides_chain |= inquiry->findings.count == before;
    } else if (inquiry_round_cycles(inquiry, nest, true) < overlap * chain->cycles) {
        inquiry->hides_chain = true;
    } else {
        check_recurrence(inquiry, nest, chain);
    }
}
