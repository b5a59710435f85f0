#include "whatif/trace.h"

#include <math.h>

enum { LONGEST_PERIOD = 24, FEWEST_OUTCOMES = 8, LONGEST_GAP = 64 };
static const double learnable = 0.12; /* a pattern that is broken less often than this */

/* An access that is left out of some iterations may move with the iterations, or only when it is
 * made. */
void stride_observe(StrideSample *sample, uint64_t run, uint64_t iteration, uint64_t address)
{
    if (sample->run == run && sample->iteration == iteration)
        return;
    int64_t gap = (int64_t)(iteration - sample->iteration),
            step = (int64_t)(address - sample->address);
    if (sample->run == run && gap > 0 && gap <= LONGEST_GAP) {
        double distance = fabs((double)step);
        step = step != sample->step && step % gap == 0 ? step / gap : step;
        bool repeats = sample->steps > 0 && step == sample->step;
        sample->distance += distance;
        sample->repeated_distance += repeats ? distance : 0;
        sample->repeats += repeats;
        sample->steps++;
        sample->step = step;
    }
    sample->run = run;
    sample->iteration = iteration;
    sample->address = address;
}

void branch_observe(WalkBranch *branch, uint64_t left, uint64_t right, bool taken,
                    double rarer_odds)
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
    branch->randomized += rarer_odds > 0;
    branch->rarer_odds += rarer_odds;
    branch->seen++;
}

/* The share of the latest outcomes that the best of the short periods gets wrong. */
static double irregularity(const WalkBranch *branch)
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
static double estimate_mispredict_rate(const BranchFacts *facts, const WalkBranch *branch)
{
    double changing = branch->changed / fmax(branch->seen - 1, 1);
    double taken = (double)branch->taken / branch->seen;
    if (facts->is_indirect)
        return branch->flags & VALUE_IS_UNKNOWN ? changing : 0;
    if (branch->has_followed && branch->has_stayed && 2 * branch->randomized < branch->seen)
        return 0;
    if (2 * branch->randomized > branch->seen)
        return branch->rarer_odds / branch->randomized * changing;
    bool is_erratic = branch->seen >= FEWEST_OUTCOMES && irregularity(branch) > learnable;
    return is_erratic && (branch->flags || facts->condition.fields & FIELD_UNNAMED)
               ? fmin(taken, 1 - taken)
               : 0;
}

void trace_finish(WalkTrace *trace)
{
    EACH_EXECUTION(execution, trace) {
        LoopFacts *loop = &trace->facts.loops.items[execution->loop];
        const CodeFunction *function = loop->function;
        trace->instructions += execution->weight * execution->block->count;
        if (execution->loop > 0 &&
            execution->block ==
                &function->blocks[function->cfg->loops.items[loop->cfg_loop].header])
            loop->iterations += execution->weight;
        if (execution->branch != FACTS_NONE)
            trace->facts.branches.items[execution->branch].executions += execution->weight;
        for (size_t i = 0; i < execution->block->access_count; i++) {
            uint32_t access = trace->addresses.items[execution->first_access + i].access;
            if (access != FACTS_NONE)
                trace->facts.accesses.items[access].executions += execution->weight;
        }
    }
    trace->facts.loops.items[0].iterations = trace->facts.loops.items[0].trips = 1;
    for (size_t i = 0; i < trace->branches.count; i++) {
        BranchFacts *branch = &trace->facts.branches.items[i];
        branch->is_data_dependent = trace->branches.items[i].randomized > 0;
        branch->mispredict_rate = estimate_mispredict_rate(branch, &trace->branches.items[i]);
    }
    for (size_t i = 0; i < trace->accesses.count; i++) {
        AccessFacts *access = &trace->facts.accesses.items[i];
        const WalkAccess *notes = &trace->accesses.items[i];
        access->shares_line = 2 * notes->shared > access->samples;
        access->span = notes->highest - notes->lowest;
    }
}
