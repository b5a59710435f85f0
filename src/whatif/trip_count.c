#include "whatif/trip_count.h"

#include <stdlib.h>

enum { LARGEST_UNEVEN_STEP = 4096 };
static const int64_t farthest = INT64_C(1) << 36; /* beyond this, two regions are being compared */

static WalkValue *slot(const MachineState *state, size_t index)
{
    return (WalkValue *)(index < GENERAL_REGISTERS
                             ? &state->registers[index]
                             : &state->cells[index - GENERAL_REGISTERS].value);
}

/* Snapshots are taken at powers of two, so the two that are kept span most of the run. */
void progress_begin_iteration(LoopProgress *progress, const MachineState *state, uint64_t iteration)
{
    if (progress->snapshot_count == 2 && iteration & (iteration - 1))
        return;
    if (progress->snapshot_count == 2)
        progress->snapshots[0] = progress->snapshots[--progress->snapshot_count];
    Snapshot *snapshot = &progress->snapshots[progress->snapshot_count++];
    snapshot->iteration = iteration;
    snapshot->count = GENERAL_REGISTERS + state->cell_count;
    for (size_t i = 0; i < snapshot->count; i++)
        snapshot->bits[i] = slot(state, i)->bits;
}

const LoopExit *progress_observe(LoopProgress *progress, const CodeBlock *block, uint32_t target,
                                 unsigned condition, const CompareOperands *compared,
                                 bool is_unknown, uint64_t iteration)
{
    LoopExit *exit = progress->exits;
    while (exit < progress->exits + progress->exit_count && exit->block != block)
        exit++;
    if (exit == progress->exits + MOST_EXITS)
        return NULL;
    int64_t difference = compared_difference(compared);
    if (exit == progress->exits + progress->exit_count) {
        progress->exit_count++;
        *exit = (LoopExit){block,
                           target,
                           condition,
                           1,
                           iteration,
                           iteration,
                           difference,
                           difference,
                           .starts_indirect =
                               (compared->left.flags | compared->right.flags) & VALUE_IS_INDIRECT};
    } else if (iteration > exit->iteration) {
        int64_t gap = (int64_t)(iteration - exit->iteration);
        int64_t gain = (int64_t)((uint64_t)difference - (uint64_t)exit->difference);
        exit->is_uneven |= gain % gap != 0 || (exit->seen > 1 && gain / gap != exit->slope);
        exit->slope = gain / gap;
        exit->iteration = iteration;
        exit->difference = difference;
        exit->seen++;
    }
    exit->is_unknown |= is_unknown;
    exit->left_origins |= compared->left.origins;
    exit->right_origins |= compared->right.origins;
    return exit;
}

static int64_t gain_of(const WalkValue *now, uint64_t from, uint64_t to)
{
    return value_signed(to - from, now->flags & VALUE_IS_NARROW ? 4 : 8);
}

/* What moves evenly keeps its step. What only keeps its direction, as the end of a filter's output
 * does, keeps its mean. A variable that the first iteration set up has shown only one step. */
void progress_steps(const LoopProgress *progress, const SyntheticInputs *synthetic,
                    const MachineState *state, uint64_t iteration, InductionSteps *steps)
{
    const Snapshot *early = &progress->snapshots[0], *late = &progress->snapshots[1];
    int64_t first_iterations = (int64_t)(late->iteration - early->iteration);
    int64_t last_iterations = (int64_t)(iteration - late->iteration);
    steps->count = late->count;
    for (size_t i = 0; i < late->count; i++) {
        const WalkValue *now = slot(state, i);
        int64_t last = gain_of(now, late->bits[i], now->bits);
        int64_t first = i < early->count ? gain_of(now, early->bits[i], late->bits[i]) : last;
        bool is_near = last > -farthest && last < farthest && first > -farthest && first < farthest;
        bool is_even = is_near && first * last_iterations == last * first_iterations;
        bool is_steady =
            is_near && ((first >= 0 && last >= 0) || (first <= 0 && last <= 0)) &&
            llabs(first + last) < LARGEST_UNEVEN_STEP * (first_iterations + last_iterations) &&
            !(value_is_unknown(*now) && now->origins & synthetic->arrays);
        steps->gains[i] = is_even ? last / last_iterations : is_steady ? first + last : 0;
        steps->iterations[i] = is_even ? 1 : first_iterations + last_iterations;
    }
}

void steps_apply(const InductionSteps *steps, MachineState *state, uint64_t iterations)
{
    for (size_t i = 0; i < steps->count; i++) {
        WalkValue *value = slot(state, i);
        if (steps->gains[i] != 0)
            value->bits = value_cut(value->bits + iterations / (uint64_t)steps->iterations[i] *
                                                      (uint64_t)steps->gains[i],
                                    value->flags & VALUE_IS_NARROW ? 4 : 8);
    }
}

/* Two looks show one step. That it will stay the same is believed if some variable has that step.
 */
static bool is_confirmed(const LoopExit *exit, const InductionSteps *steps)
{
    for (size_t i = 0; i < steps->count && exit->seen == 2; i++)
        if (steps->iterations[i] == 1 && llabs(steps->gains[i]) == llabs(exit->slope))
            return true;
    return exit->seen > 2;
}

static bool is_nearing(const LoopExit *exit)
{
    int64_t from = exit->first_difference, to = exit->difference;
    if (from <= -farthest || from >= farthest || to <= -farthest || to >= farthest)
        return false;
    return !exit->is_unknown && llabs(to) < llabs(from);
}

static TripEstimate estimate_of(const LoopExit *exit, const InductionSteps *steps)
{
    int64_t left = exit->difference;
    if (exit->is_uneven || !is_confirmed(exit, steps)) {
        double speed = (double)(llabs(exit->first_difference) - llabs(left)) /
                       (double)(exit->iteration - exit->first_iteration);
        return (TripEstimate){exit, exit->iteration + 2 + (uint64_t)((double)llabs(left) / speed),
                              false};
    }
    int64_t whole = llabs(left / exit->slope), more = whole > 0 ? whole : 1;
    more += more == whole && !difference_holds(left + more * exit->slope, exit->condition);
    return (TripEstimate){exit, exit->iteration + 1 + (uint64_t)more, true};
}

TripEstimate progress_estimate(const LoopProgress *progress, const InductionSteps *steps)
{
    TripEstimate first = {0};
    for (const LoopExit *exit = progress->exits; exit < progress->exits + progress->exit_count;
         exit++) {
        TripEstimate own = is_nearing(exit) ? estimate_of(exit, steps) : first;
        if (!first.exit || own.iterations < first.iterations)
            first = own;
    }
    return first;
}

bool progress_is_bounded(const LoopProgress *progress)
{
    for (size_t i = 0; i < progress->exit_count; i++)
        if (is_nearing(&progress->exits[i]))
            return true;
    return false;
}

void progress_classify_inputs(const LoopProgress *progress, SyntheticInputs *synthetic)
{
    for (const LoopExit *exit = progress->exits; exit < progress->exits + progress->exit_count;
         exit++) {
        uint64_t origins = exit->left_origins | exit->right_origins;
        if (!exit->is_unknown || exit->difference == exit->first_difference)
            continue;
        if (!(origins & synthetic->arrays)) {
            synthetic_learn(synthetic, origins, ROLE_SIZE);
        } else if (!exit->is_uneven && exit->seen > 2) {
            synthetic_learn(synthetic, exit->left_origins & exit->right_origins, ROLE_OFFSETS);
            synthetic_learn(synthetic, origins, ROLE_COUNTS);
        }
    }
}
