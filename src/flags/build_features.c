/* Loops of two builds are paired by the source lines that their code comes from. A loop may have
 * become several, such as a vector loop, a fallback and a remainder; the widest then stands for
 * them all. Its iteration does more work than before, so the costs are scaled by the ratio of
 * work. */
#include "flags/build_features.h"

#include "flags/space.h"

#include <math.h>
#include <string.h>

enum { HOT_LOOPS = 16, PEELED_TRIPS = 16, GUESSED_TRIPS = 100 };
static const double least_similarity = 0.15, least_share = 0.01, flattening = 0.7;
static const double forwarding_stall_cycles = 15, instructions_per_cycle = 2.5;

/* ---- Pairing ---- */

/* The Jaccard index of their source lines. */
static double similarity(const SurveyedLoop *a, const SurveyedLoop *b)
{
    size_t both = 0;
    for (size_t i = 0, j = 0; i < a->lines.count && j < b->lines.count;) {
        uint64_t x = a->lines.items[i], y = b->lines.items[j];
        both += x == y;
        i += x <= y;
        j += y <= x;
    }
    return both == 0 ? 0 : (double)both / (double)(a->lines.count + b->lines.count - both);
}

/* Whether `loop` is nearly as similar to `original` as to any other loop of the baseline. */
static bool comes_from(const SurveyedLoop *loop, const SurveyedLoop *original,
                       const LoopSurvey *baseline)
{
    double own = similarity(loop, original);
    for (size_t i = 0; own > least_similarity && i < baseline->loops.count; i++)
        if (own < 0.8 * similarity(loop, &baseline->loops.items[i]))
            return false;
    return own > least_similarity;
}

/* The median of the three measures of work, or the first that is known if some are not. */
static double work_ratio(const LoopCost *after, const LoopCost *before)
{
    const double pairs[][2] = {{after->stored, before->stored},
                               {after->loaded, before->loaded},
                               {after->lanes, before->lanes}};
    double ratios[COUNT_OF(pairs)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] > 0 && pairs[i][1] > 0)
            ratios[count++] = pairs[i][0] / pairs[i][1];
    if (count == COUNT_OF(pairs))
        return fmax(fmin(ratios[0], ratios[1]), fmin(fmax(ratios[0], ratios[1]), ratios[2]));
    return count > 0 ? ratios[0] : after->instructions / before->instructions;
}

static bool may_be_peeled(const SurveyedLoop *loop)
{
    return loop->trips > 0 && loop->trips <= PEELED_TRIPS;
}

static bool is_wider(const LoopCost *a, const LoopCost *b, const LoopCost *before)
{
    double a_width = round(2 * log(work_ratio(a, before))),
           b_width = round(2 * log(work_ratio(b, before)));
    return a_width != b_width ? a_width > b_width : a->cycles < b->cycles;
}

/* What `original` has become in `build`, or NULL. When a loop is peeled completely, the enclosing
 * loop inherits its lines, but is told apart by its larger trip count. */
static const LoopCost *find_successor(Arena *scratch, LoopSurvey *build, const LoopSurvey *baseline,
                                      const SurveyedLoop *original)
{
    LIST(const SurveyedLoop *) successors = {0};
    double most_work = 0;
    for (SurveyedLoop *loop = build->loops.items; loop < build->loops.items + build->loops.count;
         loop++) {
        if ((may_be_peeled(original) && (loop->trips == 0 || loop->trips > original->trips)) ||
            !comes_from(loop, original, baseline) || loop_survey_cost(build, loop)->cycles <= 0)
            continue;
        LIST_PUSH(scratch, &successors, loop);
        most_work = fmax(most_work, loop->iterations * work_ratio(&loop->cost, &original->cost));
    }
    const LoopCost *widest = NULL;
    for (size_t i = 0; i < successors.count; i++) {
        const LoopCost *cost = &successors.items[i]->cost;
        if (successors.items[i]->iterations * work_ratio(cost, &original->cost) >=
                least_share * most_work &&
            (!widest || is_wider(cost, widest, &original->cost)))
            widest = cost;
    }
    return widest;
}

/* ---- Inputs ---- */

static double bounded(double value, double limit)
{
    return fmax(-limit, fmin(value, limit));
}

static float log_ratio(double a, double b)
{
    return (float)bounded(log(a / b), 2.5);
}

static double best_case_cycles(const LoopCost *cost)
{
    return cost->cycles + forwarding_stall_cycles * cost->forwarding_stalls;
}

static double l2_cycles(const LoopCost *cost)
{
    return best_case_cycles(cost) + 2 * cost->lines + cost->instructions / 12;
}

static double worst_case_cycles(const LoopCost *cost)
{
    return best_case_cycles(cost) + 8 * cost->lines + 4 * (cost->scattered + cost->branches) +
           10 * cost->calls;
}

static void describe_loop(const SurveyedLoop *loop, float *inputs)
{
    const LoopCost *cost = &loop->cost;
    inputs[LOOP_STRIDED] =
        cost->lines > 0 ? (float)fmax(0, 1 - (cost->loaded + cost->stored) / (32 * cost->lines))
                        : 0;
    inputs[LOOP_STREAMING] = (float)fmin(4 * cost->lines / cost->cycles, 1);
    inputs[LOOP_BRANCHING] = (float)fmin(cost->branches / 2, 1);
    inputs[LOOP_VECTORS] = (float)(cost->vector_instructions / cost->instructions);
    inputs[LOOP_SCATTERED] = (float)fmin(cost->scattered / 2, 1);
    inputs[LOOP_CALLING] = (float)fmin(cost->calls, 1);
    inputs[LOOP_UNCOUNTED] = loop->trips == 0;
}

static void describe_change(const SurveyedLoop *loop, const LoopCost *after, float *inputs)
{
    const LoopCost *before = &loop->cost;
    double work = work_ratio(after, before);
    inputs[LOOP_CYCLE_GAIN] = log_ratio(best_case_cycles(before) * work, best_case_cycles(after));
    inputs[LOOP_CACHED_GAIN] = log_ratio(l2_cycles(before) * work, l2_cycles(after));
    inputs[LOOP_HOSTILE_GAIN] =
        log_ratio(worst_case_cycles(before) * work, worst_case_cycles(after));
    inputs[LOOP_WIDENING] = log_ratio(work, 1) / 2;
    inputs[LOOP_INSTRUCTION_GAIN] = log_ratio(before->instructions * work, after->instructions);
    inputs[LOOP_VECTORIZING] =
        (float)(after->vector_instructions / after->instructions) - inputs[LOOP_VECTORS];
    inputs[LOOP_NEW_BRANCHES] = (float)bounded(after->branches / work - before->branches, 1);
    inputs[LOOP_BRIEF] = (float)fmin(work / (loop->trips > 0 ? loop->trips : GUESSED_TRIPS), 1);
    inputs[LOOP_GROWTH] = log_ratio(after->instructions, before->instructions) / 2;
    for (int i = 0; i <= LOOP_BRIEF - LOOP_STRIDED; i++)
        inputs[LOOP_STRIDED_GROWTH + i] = inputs[LOOP_GROWTH] * inputs[LOOP_STRIDED + i];
}

/* A loop that now stalls on store forwarding gains nothing from being wider or shorter. Too few
 * training programs show that for the network to learn it. */
static LoopChange change_of(const SurveyedLoop *loop, const LoopCost *after)
{
    const LoopCost *before = &loop->cost;
    LoopChange change = {.widening = after ? work_ratio(after, before) : 1,
                         .before = best_case_cycles(before)};
    change.after = after ? best_case_cycles(after) / change.widening : 0;
    bool has_new_stall = after && after->forwarding_stalls > 0 && before->forwarding_stalls == 0;
    describe_loop(loop, change.inputs);
    describe_change(loop, after && !has_new_stall ? after : before, change.inputs);
    for (int i = LOOP_CYCLE_GAIN; has_new_stall && i <= LOOP_HOSTILE_GAIN; i++)
        change.inputs[i] = log_ratio(change.before, change.after);
    change.inputs[may_be_peeled(loop) ? LOOP_PEELED : LOOP_LOST] = !after;
    return change;
}

static void describe_build(const char *set, float *inputs)
{
    inputs[BUILD_O3] = flag_set_has(set, "-O3");
    inputs[BUILD_LTO] = flag_set_has(set, "-flto");
    inputs[BUILD_UNROLL] = strstr(set, " -funroll-") != NULL;
    inputs[BUILD_ALIGN] = strstr(set, " -falign-") != NULL;
    inputs[BUILD_NATIVE] = (flag_set_needs(set) & NEEDS_NATIVE) != 0;
    inputs[BUILD_UNSAFE] = (flag_set_needs(set) & NEEDS_UNSAFE_MATH) != 0;
}

/* ---- Shares of time ---- */

typedef struct {
    SurveyedLoop *loop;
    double weight;
} HotLoop;

/* Fills `hot` and returns its length. The baseline's own remainder loops are left out. */
static size_t find_hot_loops(Arena *scratch, LoopSurvey *baseline, HotLoop *hot)
{
    size_t count = 0;
    for (size_t i = 0; i < baseline->loops.count && i < HOT_LOOPS; i++) {
        SurveyedLoop *loop = &baseline->loops.items[i];
        const LoopCost *cost = loop_survey_cost(baseline, loop);
        const LoopCost *widest =
            cost->cycles > 0 ? find_successor(scratch, baseline, baseline, loop) : NULL;
        if (cost->cycles > 0 && (!widest || work_ratio(widest, cost) <= 1.5))
            hot[count++] = (HotLoop){
                loop, loop->iterations * (cost->cycles + 10 * cost->calls +
                                          2 * (cost->lines + cost->scattered + cost->branches))};
    }
    return count;
}

/* Static block frequencies exaggerate differences, so they are flattened. */
static void assign_shares(const LoopSurvey *baseline, HotLoop *hot, size_t count)
{
    double outside = baseline->instructions, inside = 0, flattened = 0;
    for (size_t i = 0; i < baseline->loops.count; i++)
        outside -= baseline->loops.items[i].instructions;
    for (size_t i = 0; i < count; i++) {
        inside += hot[i].weight;
        hot[i].weight = pow(hot[i].weight, flattening);
        flattened += hot[i].weight;
    }
    double share = inside / (inside + fmax(outside, 0) / instructions_per_cycle);
    for (size_t i = 0; i < count; i++)
        hot[i].weight = flattened > 0 ? hot[i].weight * share / flattened : 0;
}

BuildFeatures build_features_compare(Arena *arena, LoopSurvey *baseline, LoopSurvey *candidate,
                                     const char *set)
{
    BuildFeatures found = {set, .rest = 1, .is_same = baseline->digest == candidate->digest};
    describe_build(set, found.inputs);
    Arena scratch = {0};
    HotLoop hot[HOT_LOOPS];
    size_t count = find_hot_loops(&scratch, baseline, hot);
    assign_shares(baseline, hot, count);
    for (size_t i = 0; i < count; i++) {
        const SurveyedLoop *loop = hot[i].loop;
        if (hot[i].weight <= least_share)
            continue;
        LoopChange change = change_of(loop, find_successor(&scratch, candidate, baseline, loop));
        change.function = arena_string(arena, loop->name);
        change.place = (SourceLine){arena_string(arena, loop->place.file), loop->place.line};
        change.share = (float)hot[i].weight;
        found.rest = fmaxf(found.rest - change.share, 0);
        LIST_PUSH(arena, &found.loops, change);
    }
    arena_free(&scratch);
    return found;
}
