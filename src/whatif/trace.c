#include "whatif/trace.h"

#include <math.h>

enum { LONGEST_PERIOD = 24, FEWEST_OUTCOMES = 8, LONGEST_GAP = 64 };
static const double learnable = 0.12; /* a pattern that is broken less often than this */

uint32_t trace_ancestor(const WalkTrace *trace, uint32_t nest, uint32_t depth)
{
    while (trace->nests.items[nest].depth > depth)
        nest = trace->nests.items[nest].parent;
    return nest;
}

bool trace_within(const WalkTrace *trace, uint32_t nest, uint32_t outer)
{
    return trace_ancestor(trace, nest, trace->nests.items[outer].depth) == outer;
}

/* An access that is left out of some rounds may move with the rounds, or only when it is made. */
void motion_observe(Motion *motion, uint64_t run, uint64_t round, uint64_t address)
{
    if (motion->run == run && motion->round == round)
        return;
    int64_t gap = (int64_t)(round - motion->round), step = (int64_t)(address - motion->address);
    if (motion->run == run && gap > 0 && gap <= LONGEST_GAP) {
        double distance = fabs((double)step);
        step = step != motion->step && step % gap == 0 ? step / gap : step;
        bool repeats = motion->steps > 0 && step == motion->step;
        motion->distance += distance;
        motion->repeated_distance += repeats ? distance : 0;
        motion->repeats += repeats;
        motion->steps++;
        motion->step = step;
    }
    motion->run = run;
    motion->round = round;
    motion->address = address;
}

void branch_observe(Branch *branch, uint64_t left, uint64_t right, bool taken, double odds)
{
    bool has_changed = branch->seen > 0 && (left != branch->left || right != branch->right);
    if (has_changed && left != right && branch->left != branch->right) {
        branch->has_followed |= right == branch->left || left == branch->right;
        branch->has_stayed |= right == branch->right || left == branch->left;
    }
    branch->changed += has_changed;
    branch->left = left;
    branch->right = right;
    branch->outcomes = branch->outcomes << 1 | taken;
    branch->taken += taken;
    branch->tossed += odds > 0;
    branch->odds += odds;
    branch->seen++;
}

/* The share of the latest outcomes that the best of the short periods gets wrong. */
static double irregularity(const Branch *branch)
{
    unsigned count = branch->seen < 64 ? branch->seen : 64;
    double least = 1;
    for (unsigned period = 1; period <= LONGEST_PERIOD && 2 * period < count; period++) {
        uint64_t wrong = (branch->outcomes ^ branch->outcomes >> period) << (64 - count + period);
        least = fmin(least, (double)__builtin_popcountll(wrong) / (count - period));
    }
    return least;
}

/* A running maximum is seldom beaten. */
static double find_doubt(const Branch *branch)
{
    double changing = branch->changed / fmax(branch->seen - 1, 1);
    double taken = (double)branch->taken / branch->seen;
    if (branch->is_indirect)
        return branch->flags & VALUE_IS_UNSURE ? changing : 0;
    if (branch->has_followed && branch->has_stayed && 2 * branch->tossed < branch->seen)
        return 0;
    if (2 * branch->tossed > branch->seen)
        return branch->odds / branch->tossed * changing;
    bool is_erratic = branch->seen >= FEWEST_OUTCOMES && irregularity(branch) > learnable;
    return is_erratic && (branch->flags || branch->origins & ORIGIN_NOISE) ? fmin(taken, 1 - taken)
                                                                           : 0;
}

void trace_finish(WalkTrace *trace)
{
    for (const Pass *pass = trace->passes.items; pass < trace->passes.items + trace->passes.count;
         pass++) {
        Nest *nest = &trace->nests.items[pass->nest];
        const CodeFunction *function = nest->function;
        trace->instructions += pass->weight * pass->block->count;
        if (pass->nest > 0 &&
            pass->block == &function->blocks[function->cfg->loops.items[nest->loop].header])
            nest->iterations += pass->weight;
        if (pass->branch != TRACE_NONE)
            trace->branches.items[pass->branch].executions += pass->weight;
        for (size_t i = 0; i < pass->block->access_count; i++) {
            uint32_t stream = trace->references.items[pass->first_access + i].stream;
            if (stream != TRACE_NONE)
                trace->streams.items[stream].executions += pass->weight;
        }
    }
    trace->nests.items[0].iterations = trace->nests.items[0].trips = 1;
    for (size_t i = 0; i < trace->branches.count; i++)
        trace->branches.items[i].doubt = find_doubt(&trace->branches.items[i]);
}
