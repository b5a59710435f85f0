/* Functions are matched by name, and by the name of their file where several share one. */
#include "forecast/compare.h"

#include "base/map.h"

#include <math.h>
#include <string.h>

/* A ratio that sampling does not explain; a function's least part of a run; and no change at all.
 */
static const double clear_simulated = 1.05, clear_counted = 1.1, least_share = 0.01, same = 1.005;

static const char *key_of(Arena *arena, const FunctionResult *function)
{
    return arena_format(arena, "%s %s", function->name, file_name(function->file));
}

static DiffSide side_of(const Shares *shares, uint64_t cycles)
{
    return (DiffSide){true, *shares, cycles == COUNT_UNKNOWN ? NAN : (double)cycles};
}

static double scatter(const Spread *spread)
{
    return spread ? spread->cycles : 0;
}

static void judge(FunctionDiff *diff, Origin origin, double noise, double least_cycles)
{
    double clear =
        fmax(origin == ORIGIN_SIMULATED ? clear_simulated : clear_counted, 1 + 3 * noise);
    diff->friendly_speedup = diff->speedup = NAN;
    if (diff->before.is_known && diff->after.is_known)
        diff->speedup = diff->before.cycles / diff->after.cycles;
    double ratio = fmax(diff->speedup, 1 / diff->speedup);
    if (!diff->before.is_known || !diff->after.is_known)
        diff->reason =
            diff->after.is_known ? "it is only in the new run" : "it is only in the old run";
    else if (isnan(diff->before.cycles) || isnan(diff->after.cycles))
        diff->reason = "an export has no cycles";
    else if (ratio < same || diff->before.cycles == diff->after.cycles)
        diff->verdict = VERDICT_UNCHANGED;
    else if (fmax(diff->before.cycles, diff->after.cycles) < least_cycles)
        diff->reason = "it is too small a part of the run";
    else if (!(ratio >= clear))
        diff->reason = "the difference is within the noise";
    else
        diff->verdict = diff->speedup > 1 ? VERDICT_FASTER : VERDICT_SLOWER;
    diff->verdict = diff->reason ? VERDICT_UNCLEAR : diff->verdict;
}

static double total_cycles(const Result *result)
{
    double total = 0;
    for (size_t i = 0; i < result->functions.count; i++)
        if (result->functions.items[i].cycles != COUNT_UNKNOWN)
            total += (double)result->functions.items[i].cycles;
    return result->total ? (double)result->total->cycles : total;
}

/* For each new function, the old one that it matches or NULL. Those are marked as taken. */
static const FunctionResult **match(Arena *arena, const Result *old, const Result *new, bool *taken)
{
    const FunctionResult **matches = ARENA_NEW(arena, const FunctionResult *, new->functions.count);
    for (int by_file = 1; by_file >= 0; by_file--) {
        Map places = {0};
        for (size_t i = 0; i < old->functions.count; i++) {
            const char *key =
                by_file ? key_of(arena, &old->functions.items[i]) : old->functions.items[i].name;
            if (!taken[i])
                map_slot(arena, &places, key, strlen(key), i);
        }
        for (size_t i = 0, place; i < new->functions.count; i++) {
            const char *key =
                by_file ? key_of(arena, &new->functions.items[i]) : new->functions.items[i].name;
            if (!matches[i] && map_find(&places, key, strlen(key), &place) && !taken[place]) {
                matches[i] = &old->functions.items[place];
                taken[place] = true;
            }
        }
    }
    return matches;
}

static bool check_alike(const Result *old, const Result *new, Error *error)
{
    if (result_origin(old) == ORIGIN_PREDICTED || result_origin(new) == ORIGIN_PREDICTED) {
        error_set(error, "a forecast has no costs to compare");
        return error_hint(
            error, "give the two C files, or two results of `perfcast measure -o FILE.json`");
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

bool compare_results(Arena *arena, const Result *old, const Result *new, Diff *diff, Error *error)
{
    if (!check_alike(old, new, error))
        return false;
    *diff = (Diff){new->cpu, result_origin(new)};
    bool *taken = ARENA_NEW(arena, bool, old->functions.count);
    const FunctionResult **matches = match(arena, old, new, taken);
    double least = least_share * fmax(total_cycles(old), total_cycles(new));
    for (size_t i = 0; i < new->functions.count + old->functions.count; i++) {
        bool is_new = i < new->functions.count;
        const FunctionResult *own =
            is_new ? &new->functions.items[i] : &old->functions.items[i - new->functions.count];
        const FunctionResult *before = is_new ? matches[i] : own;
        if (!is_new && taken[i - new->functions.count])
            continue;
        FunctionDiff function = {own->file, own->name, own->line};
        function.before = before ? side_of(&before->shares, before->cycles) : function.before;
        function.after = is_new ? side_of(&own->shares, own->cycles) : function.after;
        judge(&function, diff->origin,
              hypot(scatter(own->spread), before ? scatter(before->spread) : 0), least);
        LIST_PUSH(arena, &diff->functions, function);
    }
    if (old->total && new->total) {
        FunctionDiff *total = ARENA_NEW(arena, FunctionDiff, 1);
        *total = (FunctionDiff){"", "(the whole run)", 0,
                                side_of(&old->total->shares, old->total->cycles),
                                side_of(&new->total->shares, new->total->cycles)};
        judge(total, diff->origin, hypot(scatter(old->total->spread), scatter(new->total->spread)),
              0);
        if (old->total->exit_status != new->total->exit_status)
            total->warning = "the two runs ended with different exit statuses, so they may not "
                             "have done the same work";
        diff->total = total;
    }
    return true;
}
