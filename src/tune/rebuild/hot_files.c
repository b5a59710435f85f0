/* The build may have no debug information, so a file's part of the samples is that of the functions
 * that its object defines. A name that several define counts for each. */
#include "tune/rebuild/hot_files.h"

#include "binary/clone_names.h"
#include "binary/image.h"
#include "records/function_names.h"

#include <math.h>
#include <string.h>

enum { ENOUGH_SAMPLES = 400, MOST_PASSES = 4 };
static const double least_part = 0.01; /* of one workload's samples */

/* Parts of each workload's samples, by function. */
typedef struct {
    Map indexes;
    LIST(double *) parts;
    size_t workloads;
    uint64_t samples;
} SampledFunctions;

static bool add_report(Arena *arena, SampledFunctions *sampled, size_t workload,
                       const Result *result)
{
    if (!result || !result->clock)
        return false;
    sampled->samples += result->clock->samples;
    for (size_t i = 0; i < result->clock->functions.count; i++) {
        const ClockFunction *function = &result->clock->functions.items[i];
        const char *name = function->place.name;
        size_t index = *map_slot(arena, &sampled->indexes, name, clone_printed_length(name),
                                 sampled->parts.count);
        if (index >= sampled->parts.count)
            LIST_PUSH(arena, &sampled->parts, ARENA_NEW(arena, double, sampled->workloads));
        sampled->parts.items[index][workload] += function->weight.all - function->weight.kernel;
    }
    return true;
}

/* The most of any workload. */
static double part_of(const SampledFunctions *sampled, const char *object)
{
    Arena arena = {0};
    Bytes file;
    Image image = {0};
    Map counted = {0};
    double *parts = ARENA_NEW(&arena, double, sampled->workloads), most = 0;
    if (!file_read(&arena, object, LARGEST_EXECUTABLE, &file, &(Error){0}) ||
        !image_load(&arena, object, file, &image, &(Error){0}))
        image.ranges.count = 0;
    for (size_t i = 0; i < image.ranges.count; i++) {
        const char *symbol = image.ranges.items[i].name;
        if (!symbol || !*symbol)
            continue;
        const char *name =
            name_demangle(&arena, arena_copy(&arena, symbol, clone_symbol_length(symbol)));
        size_t index;
        if (!map_find(&sampled->indexes, name, strlen(name), &index) ||
            index >= sampled->parts.count ||
            ++*map_slot(&arena, &counted, &index, sizeof index, 0) > 1)
            continue;
        for (size_t workload = 0; workload < sampled->workloads; workload++)
            most = fmax(most, parts[workload] += sampled->parts.items[index][workload]);
    }
    arena_free(&arena);
    return most;
}

static void mark_hot(Arena *arena, Rebuilder *rebuilder, const SampledFunctions *sampled,
                     int passes)
{
    size_t count = rebuilder->plan.compiles.count;
    bool *is_hot = ARENA_NEW(arena, bool, count), has_any = false;
    for (size_t i = 0; i < count; i++) {
        is_hot[i] =
            rebuilder->plan.compiles.items[i].is_used &&
            part_of(sampled, rebuilder_first_object(arena, rebuilder, i)) >= least_part * passes;
        has_any |= is_hot[i];
    }
    if (has_any)
        memcpy(rebuilder->is_hot, is_hot, count);
}

bool hot_files_find(Rebuilder *rebuilder, Runner *runner, double deadline, Error *error)
{
    Arena arena = {0};
    SampledFunctions sampled = {.workloads = runner->count};
    bool ok = true, works = !runner->sporadic_file;
    int passes = 0;
    for (; ok && works && passes < MOST_PASSES && sampled.samples < ENOUGH_SAMPLES; passes++) {
        SampledRuns reports = {0};
        ok = runner_sample(&arena, runner, NULL, deadline, &reports, error);
        for (size_t i = 0; i < reports.count; i++)
            works = works && add_report(&arena, &sampled, i, reports.items[i].result);
    }
    if (ok && works)
        mark_hot(&arena, rebuilder, &sampled, passes);
    arena_free(&arena);
    return ok;
}
