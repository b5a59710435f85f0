#include "whatif/trip_count.h"

#include <stdlib.h>

enum { LARGEST_UNEVEN_STEP = 4096 };
static const int64_t farthest = INT64_C(1) << 36; /* beyond this, two regions are being compared */

static WalkValue *slot(const State *state, size_t index)
{
    return (WalkValue *)(index < GENERAL_REGISTERS
                             ? &state->registers[index]
                             : &state->cells[index - GENERAL_REGISTERS].value);
}

/* Snapshots are taken at powers of two, so the two that are kept span most of the run. */
void progress_begin_round(Progress *progress, const State *state, uint64_t round)
{
    if (progress->snapshot_count == 2 && round & (round - 1))
        return;
    if (progress->snapshot_count == 2)
        progress->snapshots[0] = progress->snapshots[--progress->snapshot_count];
    Snapshot *snapshot = &progress->snapshots[progress->snapshot_count++];
    snapshot->round = round;
    snapshot->count = GENERAL_REGISTERS + state->cell_count;
    for (size_t i = 0; i < snapshot->count; i++)
        snapshot->bits[i] = slot(state, i)->bits;
}

const Exit *progress_observe(Progress *progress, const CodeBlock *block, uint32_t target,
                             unsigned condition, const Compared *compared, bool is_unsure,
                             uint64_t round)
{
    Exit *exit = progress->exits;
    while (exit < progress->exits + progress->exit_count && exit->block != block)
        exit++;
    if (exit == progress->exits + MOST_EXITS)
        return NULL;
    int64_t difference = compared_difference(compared);
    if (exit == progress->exits + progress->exit_count) {
        progress->exit_count++;
        *exit = (Exit){block,
                       target,
                       condition,
                       1,
                       round,
                       round,
                       difference,
                       difference,
                       .starts_far = (compared->left.flags | compared->right.flags) & VALUE_IS_FAR};
    } else if (round > exit->round) {
        int64_t gap = (int64_t)(round - exit->round);
        int64_t gain = (int64_t)((uint64_t)difference - (uint64_t)exit->difference);
        exit->is_uneven |= gain % gap != 0 || (exit->seen > 1 && gain / gap != exit->slope);
        exit->slope = gain / gap;
        exit->round = round;
        exit->difference = difference;
        exit->seen++;
    }
    exit->is_unsure |= is_unsure;
    exit->left_origins |= compared->left.origins;
    exit->right_origins |= compared->right.origins;
    return exit;
}

static int64_t gain_of(const WalkValue *now, uint64_t from, uint64_t to)
{
    return value_signed(to - from, now->flags & VALUE_IS_NARROW ? 4 : 8);
}

/* What moves evenly keeps its step. What only keeps its direction, as the end of a filter's output
 * does, keeps its mean. A variable that the first round set up has shown only one step. */
void progress_pace(const Progress *progress, const SyntheticInputs *synthetic, const State *state,
                   uint64_t round, Pace *pace)
{
    const Snapshot *early = &progress->snapshots[0], *late = &progress->snapshots[1];
    int64_t first_rounds = (int64_t)(late->round - early->round);
    int64_t last_rounds = (int64_t)(round - late->round);
    pace->count = late->count;
    for (size_t i = 0; i < late->count; i++) {
        const WalkValue *now = slot(state, i);
        int64_t last = gain_of(now, late->bits[i], now->bits);
        int64_t first = i < early->count ? gain_of(now, early->bits[i], late->bits[i]) : last;
        bool is_near = last > -farthest && last < farthest && first > -farthest && first < farthest;
        bool is_even = is_near && first * last_rounds == last * first_rounds;
        bool is_steady = is_near && ((first >= 0 && last >= 0) || (first <= 0 && last <= 0)) &&
                         llabs(first + last) < LARGEST_UNEVEN_STEP * (first_rounds + last_rounds) &&
                         !(value_is_unsure(*now) && now->origins & synthetic->arrays);
        pace->gains[i] = is_even ? last / last_rounds : is_steady ? first + last : 0;
        pace->rounds[i] = is_even ? 1 : first_rounds + last_rounds;
    }
}

void pace_apply(const Pace *pace, State *state, uint64_t rounds)
{
    for (size_t i = 0; i < pace->count; i++) {
        WalkValue *value = slot(state, i);
        if (pace->gains[i] != 0)
            value->bits = value_cut(value->bits + rounds / (uint64_t)pace->rounds[i] *
                                                      (uint64_t)pace->gains[i],
                                    value->flags & VALUE_IS_NARROW ? 4 : 8);
    }
}

/* Two looks show one step. That it will stay the same is believed if some variable has that step.
 */
static bool is_confirmed(const Exit *exit, const Pace *pace)
{
    for (size_t i = 0; i < pace->count && exit->seen == 2; i++)
        if (pace->rounds[i] == 1 && llabs(pace->gains[i]) == llabs(exit->slope))
            return true;
    return exit->seen > 2;
}

static bool is_nearing(const Exit *exit)
{
    int64_t from = exit->first_difference, to = exit->difference;
    if (from <= -farthest || from >= farthest || to <= -farthest || to >= farthest)
        return false;
    return !exit->is_unsure && llabs(to) < llabs(from);
}

static Ending ending_of(const Exit *exit, const Pace *pace)
{
    int64_t left = exit->difference;
    if (exit->is_uneven || !is_confirmed(exit, pace)) {
        double speed = (double)(llabs(exit->first_difference) - llabs(left)) /
                       (double)(exit->round - exit->first_round);
        return (Ending){exit, exit->round + 2 + (uint64_t)((double)llabs(left) / speed), false};
    }
    int64_t whole = llabs(left / exit->slope), more = whole > 0 ? whole : 1;
    more += more == whole && !difference_holds(left + more * exit->slope, exit->condition);
    return (Ending){exit, exit->round + 1 + (uint64_t)more, true};
}

Ending progress_ending(const Progress *progress, const Pace *pace)
{
    Ending first = {0};
    for (const Exit *exit = progress->exits; exit < progress->exits + progress->exit_count;
         exit++) {
        Ending own = is_nearing(exit) ? ending_of(exit, pace) : first;
        if (!first.exit || own.rounds < first.rounds)
            first = own;
    }
    return first;
}

bool progress_is_bounded(const Progress *progress)
{
    for (size_t i = 0; i < progress->exit_count; i++)
        if (is_nearing(&progress->exits[i]))
            return true;
    return false;
}

void progress_teach(const Progress *progress, SyntheticInputs *synthetic)
{
    for (const Exit *exit = progress->exits; exit < progress->exits + progress->exit_count;
         exit++) {
        uint64_t origins = exit->left_origins | exit->right_origins;
        if (!exit->is_unsure || exit->difference == exit->first_difference)
            continue;
        if (!(origins & synthetic->arrays)) {
            synthetic_learn(synthetic, origins, ROLE_SIZE);
        } else if (!exit->is_uneven && exit->seen > 2) {
            synthetic_learn(synthetic, exit->left_origins & exit->right_origins, ROLE_OFFSETS);
            synthetic_learn(synthetic, origins, ROLE_COUNTS);
        }
    }
}
