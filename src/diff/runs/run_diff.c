/* The verdict is on the whole run, and the functions say why. If the runs did not do the same work,
 * or their cycles leave out much of it, there is none. */
#include "diff/runs/run_diff.h"

#include "base/text.h"
#include "diff/runs/causes.h"
#include "diff/runs/same_work.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* As RunPair has it. */
static const double blur_of_counters = 0.1, blur_of_old_simulation = 0.05;
/* The least change in system time that matters, as a part of the longer run. Where the
 * code is the same, a busy machine is the likelier cause, and it takes three times as much. */
static const double least_system_share = 0.1;

static int rank_of(const RunChange *change)
{
    return !change || !change->is_named ? 0 : change->code == CHANGE_EDITED ? 2 : 1;
}

static double size_of(const FunctionDiff *function)
{
    const RunChange *change = function->change;
    return change ? fabs(change->effect.value) : 0;
}

static int by_importance(const void *left, const void *right)
{
    const FunctionDiff *a = left, *b = right;
    if (rank_of(a->change) != rank_of(b->change))
        return rank_of(b->change) - rank_of(a->change);
    if (size_of(a) != size_of(b))
        return size_of(a) < size_of(b) ? 1 : -1;
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->file, b->file);
    return order ? order : a->line - b->line;
}

static void judge(Arena *arena, RunPair *runs, Diff *diff)
{
    Arena scratch = {0};
    FunctionPairs pairs = pair_functions(&scratch, runs->of);
    runs->has_edit = effects_find_edit(runs, &pairs);
    EffectSums sums = {0};
    for (size_t i = 0; i < pairs.count; i++)
        LIST_PUSH(arena, &diff->functions, effect_of_function(arena, runs, &pairs.items[i], &sums));
    if (runs->of[OLD]->total && runs->of[NEW]->total)
        diff->total = effect_of_run(arena, runs, &sums);
    change_causes_find(arena, runs, &pairs, diff);
    if (diff->functions.count > 1)
        qsort(diff->functions.items, diff->functions.count, sizeof(FunctionDiff), by_importance);
    arena_free(&scratch);
}

static double whole_seconds(const SystemTime *time)
{
    return time->weight > 0 ? time->seconds / time->weight : 0;
}

/* Counted cycles are of user mode only. Warns unless the verdict would be the same with system time
 * included. */
static void weigh_system_time(Arena *arena, const RunPair *runs, const SystemTime *old,
                              const SystemTime *new, Diff *diff)
{
    if (!old || !new)
        return;
    double least =
        fmax(SYSTEM_TIME_FLOOR, least_system_share * fmax(whole_seconds(old), whole_seconds(new)));
    if (fabs(new->seconds - old->seconds) < (runs->is_same_code ? 3 : 1) * least)
        return;
    double speedup = diff->total->speedup * (1 - new->weight) / (1 - old->weight);
    Verdict verdict = diff->total->verdict;
    if (!(verdict == VERDICT_FASTER && speedup >= 1 + runs->blur) &&
        !(verdict == VERDICT_SLOWER && 1 / speedup >= 1 + runs->blur))
        diff_warn(
            arena, diff, "different_system_time",
            "The system time went from %.3f s to %.3f s, which the cycle counts do not include.",
            old->seconds, new->seconds);
}

/* The kernel's cost of starting a program counts for the loader. */
static void weigh_start(Arena *arena, const Result *run, Diff *diff)
{
    const double least_noted = 0.2;
    double weight = 0;
    for (const FunctionResult *function = run->functions.items;
         function && function < run->functions.items + run->functions.count; function++)
        if (function->object &&
            text_matches(file_name(function->object), "ld-linux*.so* sh dash bash"))
            weight += result_weight(run, function->cycles, function->kernel_cycles);
    if (weight < least_noted)
        return;
    DiffWarning *note = diff_warn(
        arena, diff, "short_run",
        "Starting programs takes %.0f%% of the old run, which makes any change look smaller. "
        "Give it a longer workload.",
        100 * weight);
    note->is_unfit = false;
}

static FunctionDiff without_verdict(FunctionDiff diff)
{
    diff.verdict = VERDICT_UNCLEAR;
    diff.speedup = NAN;
    diff.change = NULL;
    diff.is_minor = false;
    diff.before.is_unreliable = diff.after.is_unreliable = true;
    diff.reason = "a warning shows that the runs cannot be compared";
    return diff;
}

static void withhold_if_unfit(Arena *arena, const StringList *accepted, Diff *diff)
{
    for (size_t i = 0; i < diff->warnings.count; i++) {
        DiffWarning *warning = &diff->warnings.items[i];
        warning->is_unfit &= !warning_is_accepted(warning->kind, accepted);
        diff->is_withheld |= warning->is_unfit;
    }
    for (size_t i = 0; diff->is_withheld && i < diff->functions.count; i++)
        diff->functions.items[i] = without_verdict(diff->functions.items[i]);
    if (diff->is_withheld && diff->total) {
        FunctionDiff *total = ARENA_NEW(arena, FunctionDiff, 1);
        *total = without_verdict(*diff->total);
        diff->total = total;
    }
}

static double total_cycles(const Result *result)
{
    double total = 0;
    for (size_t i = 0; i < result->functions.count; i++)
        if (result->functions.items[i].cycles != COUNT_UNKNOWN)
            total += (double)result->functions.items[i].cycles;
    return result->total ? (double)(result->total->cycles + result->total->kernel_cycles) : total;
}

static bool check_alike(const Result *old, const Result *new, Error *error)
{
    if (result_origin(old) == ORIGIN_PREDICTED || result_origin(new) == ORIGIN_PREDICTED) {
        error_set(error, "a forecast has no costs to compare");
        return error_hint(
            error, "give the two C files, or two results of `perfcast measure -o FILE.json`");
    }
    if (result_origin(old) == ORIGIN_CLOCK || result_origin(new) == ORIGIN_CLOCK) {
        error_set(error, "one run by the clock is too noisy for a verdict");
        return error_hint(error, "measure both with --backend simulated");
    }
    if (result_origin(old) != result_origin(new) || strcmp(old->cpu, new->cpu) != 0)
        return error_set(error, "the old result is %s for %s, but the new one is %s for %s",
                         origin_name(result_origin(old)), old->cpu, origin_name(result_origin(new)),
                         new->cpu);
    if (old->partial || new->partial)
        return error_set(error, "the %s run was interrupted, so it did less work",
                         old->partial ? "old" : "new");
    return strcmp(old->inside ? old->inside : "", new->inside ? new->inside : "") == 0 ||
           error_set(error, "the runs were not measured with the same --function");
}

static double blur_of(const Result *old, const Result *new)
{
    if (result_origin(new) != ORIGIN_SIMULATED)
        return blur_of_counters;
    return old->total->batches && new->total->batches ? 0 : blur_of_old_simulation;
}

bool run_diff_compare(Arena *arena, const Result *old, const Result *new, const RunDiffTerms *terms,
                      Diff *diff, Error *error)
{
    if (!check_alike(old, new, error))
        return false;
    *diff = (Diff){new->cpu, result_origin(new), .threshold = terms->threshold,
                   .is_steady = old->is_steady &&new->is_steady};
    same_work_check(arena, old, new, diff);
    RunPair runs = {{old, new},       {fmax(total_cycles(old), 1), fmax(total_cycles(new), 1)},
                    terms->threshold, blur_of(old, new),
                    diff->is_steady,  runs_share_code(old, new)};
    judge(arena, &runs, diff);
    if (diff->total) {
        weigh_system_time(arena, &runs, old->total->system_time, new->total->system_time, diff);
        weigh_start(arena, old, diff);
    }
    withhold_if_unfit(arena, &terms->accepted, diff);
    return true;
}
