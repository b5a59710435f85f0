#include "measure/repeat.h"

#include "base/statistics.h"
#include "profile/totals.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Iglewicz and Hoaglin's: 0.6745 (x - median) / MAD, where MAD is the median deviation. */
static const double Z_FACTOR = 0.6745, Z_LIMIT = 3.5;
/* Where most runs agree exactly, any other has an infinite score. One that is this close to the
 * median, as a share or as a part of the cycles, is kept all the same. */
static const double NEGLIGIBLE = 0.001;

enum { CYCLES = SHARE_COUNT, FIGURE_COUNT };

/* One function's results, from the runs that have it. */
typedef LIST(const FunctionResult *) RunSeries;

static double figure_of(const FunctionResult *function, int figure)
{
    return figure == CYCLES ? (double)(function->cycles + function->kernel_cycles)
                            : function->shares.of[figure];
}

/* If every run is an outlier in some figure, none is dropped. */
static RunSeries drop_outliers(Arena *arena, RunSeries series)
{
    double *values = ARENA_NEW(arena, double, series.count);
    bool *is_outlier = ARENA_NEW(arena, bool, series.count);
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        for (size_t i = 0; i < series.count; i++)
            values[i] = figure_of(series.items[i], figure);
        double median = quantile(values, series.count, 0.5);
        for (size_t i = 0; i < series.count; i++)
            values[i] = fabs(values[i] - median);
        double limit = fmax(Z_LIMIT / Z_FACTOR * quantile(values, series.count, 0.5),
                            NEGLIGIBLE * (figure == CYCLES ? median : 1));
        for (size_t i = 0; i < series.count; i++)
            is_outlier[i] |= fabs(figure_of(series.items[i], figure) - median) > limit;
    }
    RunSeries kept = {0};
    for (size_t i = 0; i < series.count; i++)
        if (!is_outlier[i])
            LIST_PUSH(arena, &kept, series.items[i]);
    return kept.count > 0 ? kept : series;
}

static const Spread *spread_of(Arena *arena, RunSeries kept, size_t runs)
{
    Spread *spread = ARENA_NEW(arena, Spread, 1);
    *spread = (Spread){(int)runs, (int)kept.count};
    for (int figure = 0; kept.count > 1 && figure < FIGURE_COUNT; figure++) {
        double mean = 0, squares = 0;
        for (size_t i = 0; i < kept.count; i++)
            mean += figure_of(kept.items[i], figure) / (double)kept.count;
        for (size_t i = 0; i < kept.count; i++)
            squares += pow(figure_of(kept.items[i], figure) - mean, 2);
        double deviation = sqrt(squares / (double)(kept.count - 1));
        if (figure == CYCLES)
            spread->cycles = deviation / fmax(mean, 1);
        else
            spread->shares[figure] = deviation;
    }
    return spread;
}

/* As shares_blend, for a count. */
static void blend_count(uint64_t *mean, uint64_t next, double part)
{
    *mean += (uint64_t)llround(part * ((double)next - (double)*mean));
}

static void add_lines(Arena *arena, FunctionResult *mean, const FunctionResult *run, double part)
{
    for (size_t i = 0; i < run->lines.count; i++) {
        const LineResult *line = &run->lines.items[i];
        size_t at = 0;
        while (at < mean->lines.count && mean->lines.items[at].line != line->line)
            at++;
        if (at == mean->lines.count)
            LIST_PUSH(arena, &mean->lines, (LineResult){line->line, 0, line->shares});
        LineResult *sum = &mean->lines.items[at];
        sum->kernel_cycles += (uint64_t)llround(part * (double)line->kernel_cycles);
        sum->weight += part * line->weight;
        shares_blend(&sum->shares, &line->shares, part * line->weight / sum->weight);
    }
}

static FunctionResult average(Arena *arena, RunSeries series)
{
    RunSeries kept = drop_outliers(arena, series);
    FunctionResult mean = *kept.items[0];
    for (size_t i = 0; i < kept.count; i++)
        mean.inclusive = kept.items[i]->inclusive ? mean.inclusive : NULL;
    Inclusive *inclusive = mean.inclusive ? ARENA_NEW(arena, Inclusive, 1) : NULL;
    if (inclusive)
        *inclusive = *mean.inclusive;
    mean.inclusive = inclusive;
    mean.spread = spread_of(arena, kept, series.count);
    mean.samples = 0;
    mean.sampling_error /= sqrt((double)kept.count);
    memset(&mean.lines, 0, sizeof mean.lines);
    for (size_t i = 0; i < kept.count; i++) {
        const FunctionResult *run = kept.items[i];
        double part = 1 / (double)(i + 1);
        shares_blend(&mean.shares, &run->shares, part);
        blend_count(&mean.instructions, run->instructions, part);
        blend_count(&mean.cycles, run->cycles, part);
        blend_count(&mean.kernel_cycles, run->kernel_cycles, part);
        blend_count(&mean.detailed_instructions, run->detailed_instructions, part);
        mean.samples += run->samples;
        add_lines(arena, &mean, run, 1 / (double)kept.count);
        if (inclusive) {
            shares_blend(&inclusive->shares, &run->inclusive->shares, part);
            blend_count(&inclusive->instructions, run->inclusive->instructions, part);
            blend_count(&inclusive->cycles, run->inclusive->cycles, part);
            blend_count(&inclusive->kernel_cycles, run->inclusive->kernel_cycles, part);
        }
    }
    lines_sort(mean.lines);
    return mean;
}

static const SystemTime *median_system_time(Arena *arena, const Result *runs, size_t count)
{
    double *seconds = ARENA_NEW(arena, double, count), *weights = ARENA_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        const SystemTime *time = runs[i].total->system_time;
        if (!time)
            return NULL;
        seconds[i] = time->seconds;
        weights[i] = time->weight;
    }
    SystemTime *median = ARENA_NEW(arena, SystemTime, 1);
    *median = (SystemTime){fraction_as_stored(quantile(seconds, count, 0.5)),
                           fraction_as_stored(quantile(weights, count, 0.5))};
    return median;
}

static const RunTotal *average_totals(Arena *arena, const Result *runs, size_t count)
{
    RunSeries series = {0};
    for (size_t i = 0; i < count; i++) {
        const RunTotal *total = runs[i].total;
        FunctionResult *whole = ARENA_NEW(arena, FunctionResult, 1);
        *whole = (FunctionResult){.shares = total->shares,
                                  .instructions = total->instructions,
                                  .cycles = total->cycles,
                                  .kernel_cycles = total->kernel_cycles,
                                  .detailed_instructions = total->detailed_instructions,
                                  .samples = total->samples};
        LIST_PUSH(arena, &series, whole);
    }
    FunctionResult mean = average(arena, series);
    RunTotal *total = ARENA_NEW(arena, RunTotal, 1);
    *total = (RunTotal){mean.shares,
                        mean.instructions,
                        mean.cycles,
                        mean.detailed_instructions,
                        runs->total->unknown_instructions,
                        runs->total->exit_status,
                        mean.spread,
                        mean.samples,
                        median_system_time(arena, runs, count),
                        mean.kernel_cycles,
                        runs->total->timing_model,
                        runs->total->batches};
    return total;
}

static bool is_listed(const Result *result, const Skipped *skipped)
{
    for (size_t i = 0; i < result->functions.count; i++)
        if (strcmp(result->functions.items[i].name, skipped->name) == 0 &&
            strcmp(result->functions.items[i].file, skipped->file) == 0)
            return true;
    for (size_t i = 0; i < result->skipped.count; i++)
        if (strcmp(result->skipped.items[i].name, skipped->name) == 0 &&
            strcmp(result->skipped.items[i].file, skipped->file) == 0)
            return true;
    return false;
}

/* A later run adds only the kinds of warning that are new. One that did half or twice the work of
 * the first is no outlier in the usual sense: it found other input. */
static void gather_warnings(Arena *arena, const Result *runs, size_t count, Warnings *warnings)
{
    uint64_t first = runs->total->instructions;
    for (size_t i = 1; i < count; i++) {
        for (size_t j = 0; j < runs[i].warnings.count; j++)
            if (!warnings_find(warnings, runs[i].warnings.items[j].kind))
                LIST_PUSH(arena, warnings, runs[i].warnings.items[j]);
        uint64_t own = runs[i].total->instructions;
        if ((own / 2 > first || first / 2 > own) &&
            !warnings_find(warnings, WARNING_REPEATS_DIFFER))
            warnings_add(arena, warnings, WARNING_REPEATS_DIFFER,
                         "The runs do different work: run %zu took %" PRIu64 " instructions, and "
                         "the first %" PRIu64 ". Have each start from the same files and input.",
                         i + 1, own, first);
    }
}

Result repeat_average(Arena *arena, const Result *runs, size_t count)
{
    LIST(RunSeries) all = {0};
    Map indexes = {0};
    for (const Result *run = runs; run < runs + count; run++) {
        for (size_t i = 0; i < run->functions.count; i++) {
            const FunctionResult *function = &run->functions.items[i];
            size_t index =
                *function_place_slot(arena, &indexes, result_place_of(function), all.count);
            if (index == all.count)
                LIST_PUSH(arena, &all, (RunSeries){0});
            assert(index < all.count);
            LIST_PUSH(arena, &all.items[index], function);
        }
    }
    Result result = *runs;
    memset(&result.functions, 0, sizeof result.functions);
    memset(&result.skipped, 0, sizeof result.skipped);
    for (size_t i = 0; i < all.count; i++) {
        const FunctionResult *first = all.items[i].items[0];
        if (2 * all.items[i].count > count)
            LIST_PUSH(arena, &result.functions, average(arena, all.items[i]));
        else
            LIST_PUSH(arena, &result.skipped,
                      (Skipped){first->file, first->name,
                                arena_format(arena, "it has figures in only %zu of %zu runs",
                                             all.items[i].count, count),
                                first->line});
    }
    for (size_t i = 0; i < runs->skipped.count; i++)
        if (!is_listed(&result, &runs->skipped.items[i]))
            LIST_PUSH(arena, &result.skipped, runs->skipped.items[i]);
    functions_sort(&result);
    result.total = average_totals(arena, runs, count);
    RunCost total = result_total_cost(result.total);
    result.calls = result.calls ? call_tree_scale(arena, result.calls, &total) : NULL;
    gather_warnings(arena, runs, count, &result.warnings);
    return result;
}
