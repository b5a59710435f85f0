#include "report/diff/carried_words.h"

#include <math.h>

enum { MOST_FUNCTIONS = 5 };

const char *carried_size(Arena *arena, const CarriedDiff *carried)
{
    if (!carried->has_change || carried->verdict == VERDICT_UNCHANGED)
        return "";
    const Estimate *change = &carried->change;
    const char *range = arena_format(arena, "%s to %s", diff_percent(arena, change->low),
                                     diff_percent(arena, change->high));
    if (carried->verdict == VERDICT_UNCLEAR)
        return arena_format(arena, ", %s cycles", range);
    return arena_format(arena, ", about %s cycles (%s)", diff_percent(arena, change->value), range);
}

const char *carried_summary(Arena *arena, const CarriedDiff *carried)
{
    return arena_format(arena, "by the carried run, " CARRIED_SUBJECT " is %s%s",
                        verdict_name(carried->verdict), carried_size(arena, carried));
}

const char *carried_parts(Arena *arena, const CarriedFunction *function)
{
    if (isnan(function->before) || function->code == CHANGE_ADDED)
        return arena_format(arena, "%.1f%% of the run after the edit", 100 * function->after);
    if (isnan(function->after) || function->code == CHANGE_REMOVED)
        return arena_format(arena, "%.1f%% of the run before the edit", 100 * function->before);
    return arena_format(arena, "from %.1f%% to %.1f%% of the old run", 100 * function->before,
                        100 * function->after);
}

/* Cycles drift between a caller and its callees, so code that nobody edited needs more to count. */
static bool is_worth_a_line(const CarriedFunction *function)
{
    double change = fabs(function->after - function->before);
    if (function->code == CHANGE_SAME)
        return change >= 0.03;
    return fmax(function->before, function->after) >= 0.005;
}

DiffFields carried_fields(Arena *arena, const CarriedDiff *carried)
{
    static const char *const labels[] = {[CHANGE_SAME] = "affected",
                                         [CHANGE_EDITED] = "edited",
                                         [CHANGE_ADDED] = "new",
                                         [CHANGE_REMOVED] = "gone"};
    DiffFields fields = {0};
    if (carried->reason)
        LIST_PUSH(arena, &fields, (DiffField){"because", carried->reason});
    if (carried->verdict == VERDICT_UNCHANGED)
        LIST_PUSH(arena, &fields,
                  (DiffField){"because", "all code that ran has the same instructions"});
    for (size_t i = 0, listed = 0; i < carried->functions.count && listed < MOST_FUNCTIONS; i++) {
        const CarriedFunction *function = &carried->functions.items[i];
        if (!is_worth_a_line(function))
            continue;
        const char *text =
            arena_format(arena, "`%s`: %s", function->name, carried_parts(arena, function));
        LIST_PUSH(arena, &fields, (DiffField){labels[function->code], text});
        listed++;
    }
    if (carried->assumes)
        LIST_PUSH(arena, &fields, (DiffField){"assumes", carried->assumes});
    return fields;
}

const char *carried_method(Arena *arena, const CarriedDiff *carried)
{
    return arena_format(arena,
                        "Carried from the saved run of `%s`, on a model of %s. Nothing was run "
                        "again, and both versions are taken to do the same work on the same data. "
                        "The size is rough; `diff --run` checks it.",
                        carried->command, carried->cpu);
}
