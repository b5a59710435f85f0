/* The line that stands in for a report that went to a file. */
#include "report/labels.h"
#include "report/rows.h"

#include "base/number_text.h"

#include <math.h>

enum { NAME_WIDTH = 60 };

static const char *count_of(Arena *arena, size_t count, const char *thing)
{
    return arena_format(arena, "%s %s%s", text_count(arena, (double)count), thing,
                        count == 1 ? "" : "s");
}

static const char *describe_hottest(Arena *arena, const char *name, double weight)
{
    return isnan(weight)
               ? ""
               : arena_format(arena, "; %.1f%% in %s", 100 * weight,
                              prose_quote(arena, label_of(arena, name, false), NAME_WIDTH));
}

static const char *describe_clock(Arena *arena, const ClockProfile *clock)
{
    const ClockFunction *first = clock->functions.count ? clock->functions.items : NULL;
    return arena_format(arena, "%s%s",
                        isnan(clock->seconds)
                            ? count_of(arena, clock->functions.count, "function")
                            : arena_format(arena, "%.1f ms of CPU time", 1e3 * clock->seconds),
                        first ? describe_hottest(arena, first->place.name, first->weight.all) : "");
}

static const char *describe_total(Arena *arena, const Result *run)
{
    Row total = row_of_total(run);
    return arena_format(arena, "%s %s cycles; %s",
                        text_count(arena, (double)total.cycles + (double)total.kernel_cycles),
                        origin_name(result_origin(run)), prose_shares(arena, &total.shares));
}

const char *report_summary(Arena *arena, const Result *result)
{
    if (result_origin(result) == ORIGIN_CLOCK)
        return describe_clock(arena, result->clock);
    size_t findings = 0, stalled = 0;
    for (size_t i = 0; i < result->functions.count; i++) {
        findings += result->functions.items[i].findings.count;
        stalled += result_bottleneck(result, &result->functions.items[i]) != SHARE_NONE;
    }
    const char *functions = count_of(arena, result->functions.count, "function");
    if (result->what_if_cpu)
        return arena_format(arena, "%s in %s", count_of(arena, findings, "finding"), functions);
    if (result_origin(result) == ORIGIN_PREDICTED)
        return arena_format(arena, "a forecast of %s, %zu with a bottleneck", functions, stalled);
    Listing first = rows_list(arena, result, (View){.rows = 1});
    return arena_format(
        arena, "%s%s%s%s", result->total ? describe_total(arena, result) : functions,
        first.rows.count > 0
            ? describe_hottest(arena, first.rows.items->function->name, first.rows.items->weight)
            : "",
        result->has_facts ? "; " : "",
        result->has_facts ? count_of(arena, findings, "finding") : "");
}
