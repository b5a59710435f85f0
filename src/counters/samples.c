/* Debug information is read only after the run: the rings would overflow in the meantime. */
#include "counters/samples.h"

#include "counters/mappings.h"
#include "profile/totals.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* In samples of cycles. */
enum { LEAST_FOR_LINE = 10, WORTH_MENTION_ONE_IN = 100 };

typedef struct {
    double of[EVENT_COUNT];
    uint64_t samples; /* of cycles */
} SampledCounts;

typedef struct {
    uint32_t process;
    uint64_t time, address;
    SampledCounts counts;
} PendingSample;

typedef struct {
    CodeLocation location;
    SampledCounts counts;
} PlacedCounts;

struct CounterSamples {
    Arena arena;
    const CounterSet *set;
    Profile *profile;
    Mappings mappings;
    Map placed_indexes;
    LIST(PendingSample) waiting;
    size_t ready_count; /* those of them that came before this poll */
    LIST(PlacedCounts) placed;
    uint64_t count; /* of cycles, placed or not */
};

CounterSamples *counter_samples_create(const CounterSet *set, Profile *profile)
{
    CounterSamples *samples = heap_alloc(1, sizeof *samples);
    samples->set = set;
    samples->profile = profile;
    samples->mappings = (Mappings){&samples->arena, profile};
    return samples;
}

void counter_samples_destroy(CounterSamples *samples)
{
    arena_free(&samples->arena);
    free(samples);
}

void counter_samples_note(CounterSamples *samples, const RingRecord *record)
{
    mappings_note(&samples->mappings, record);
}

static void add_counts(SampledCounts *sum, const SampledCounts *part)
{
    for (int i = 0; i < EVENT_COUNT; i++)
        sum->of[i] += part->of[i];
    sum->samples += part->samples;
}

void counter_samples_add(CounterSamples *samples, const RingRecord *record,
                         const double counts[EVENT_COUNT])
{
    PendingSample sample = {record->process, record->time, record->address};
    for (int i = 0; i < EVENT_COUNT; i++)
        sample.counts.of[i] = counts[i];
    sample.counts.samples = counts[EVENT_CYCLES] > 0;
    samples->count += sample.counts.samples;
    LIST_PUSH(&samples->arena, &samples->waiting, sample);
}

static void place(CounterSamples *samples, const PendingSample *sample)
{
    CodeLocation location;
    if (!mappings_find(&samples->mappings, sample->process, sample->time, sample->address,
                       &location))
        return;
    size_t fresh = samples->placed.count;
    size_t index =
        *map_slot(&samples->arena, &samples->placed_indexes, &location, sizeof location, fresh);
    if (index == fresh)
        LIST_PUSH(&samples->arena, &samples->placed, (PlacedCounts){location});
    add_counts(&samples->placed.items[index].counts, &sample->counts);
}

void counter_samples_end_poll(CounterSamples *samples)
{
    PendingSample *waiting = samples->waiting.items;
    for (size_t i = 0; i < samples->waiting.count; i++) {
        if (i < samples->ready_count)
            place(samples, &waiting[i]);
        else
            waiting[i - samples->ready_count] = waiting[i];
    }
    samples->ready_count = samples->waiting.count -= samples->ready_count;
}

typedef struct {
    Arena *arena; /* the result's */
    const CounterSet *set;
    const CounterTotals *totals;
    double own_cycles;
    ProfileTotals sums;
} Attribution;

/* There is no level 2, so Front-End and Back-End each go under one of their two kinds. */
static Slots slots_of(const Attribution *attribution, const double counts[EVENT_COUNT])
{
    double scaled[EVENT_COUNT], of[SHARE_COUNT];
    counter_totals_scale(attribution->totals, counts, scaled);
    counter_set_apply(attribution->set, scaled, attribution->own_cycles, of);
    return (Slots){{[SLOT_RETIRING] = of[SHARE_RETIRING],
                    [SLOT_FETCH_LATENCY] = of[SHARE_FRONT_END],
                    [SLOT_BAD_SPECULATION] = of[SHARE_BAD_SPECULATION],
                    [SLOT_MEMORY] = of[SHARE_BACK_END]}};
}

/* The largest standard error of a share, if each event's samples fall independently. It is far
 * larger for a share that is a difference of two events. */
static double sampling_error(const Attribution *attribution, const SampledCounts *counts)
{
    const CounterSet *set = attribution->set;
    Slots whole = slots_of(attribution, counts->of), variance = {0};
    double sum = slots_total(whole.of), largest = 0;
    for (const Counter *counter = set->counters; counter < set->counters + set->count; counter++) {
        double one[EVENT_COUNT] = {0}, period = (double)counter->period;
        one[counter->event] = period;
        Slots step = slots_of(attribution, one);
        for (int kind = 0; period > 0 && kind < SLOT_KIND_COUNT; kind++) {
            double change = (step.of[kind] - whole.of[kind] / sum * slots_total(step.of)) / sum;
            variance.of[kind] += counts->of[counter->event] / period * change * change;
            largest = fmax(largest, variance.of[kind]);
        }
    }
    return fmin(sqrt(largest), 1);
}

/* A run can end before the cycle counter has been scheduled. */
static void set_counts(const Attribution *attribution, const double counts[EVENT_COUNT],
                       uint64_t *cycles, uint64_t *instructions)
{
    double scaled[EVENT_COUNT];
    counter_totals_scale(attribution->totals, counts, scaled);
    Slots slots = slots_of(attribution, counts);
    if (attribution->totals->running[EVENT_CYCLES] == 0)
        scaled[EVENT_CYCLES] = slots_total(slots.of) / attribution->set->width;
    *cycles = (uint64_t)llround(scaled[EVENT_CYCLES]);
    *instructions = (uint64_t)llround(scaled[EVENT_INSTRUCTIONS]);
}

static void list_function(const Attribution *attribution, size_t index, const SampledCounts *counts,
                          Result *result)
{
    Arena *arena = attribution->arena;
    const ProfileTotals *sums = &attribution->sums;
    FunctionResult function = profile_totals_result(arena, sums, index);
    set_counts(attribution, counts->of, &function.cycles, &function.instructions);
    function.samples = counts->samples;
    LineResult *lines = function.lines.items;
    while (function.lines.count > 0 &&
           lines[function.lines.count - 1].weight * (double)counts->samples < LEAST_FOR_LINE)
        function.lines.count--;
    if (counts->samples >= LEAST_SAMPLES_FOR_FUNCTION &&
        slots_total(sums->functions[index].slots.of) > 0) {
        function.is_blurred = attribution->set->is_blurred;
        function.sampling_error = function.is_blurred ? 0 : sampling_error(attribution, counts);
        LIST_PUSH(arena, &result->functions, function);
    } else if (counts->samples > attribution->totals->samples / WORTH_MENTION_ONE_IN) {
        const char *reason = arena_format(
            arena,
            "it has %" PRIu64
            " of the %d samples that shares need; run for longer, or use --backend simulated",
            counts->samples, LEAST_SAMPLES_FOR_FUNCTION);
        LIST_PUSH(arena, &result->skipped,
                  (Skipped){function.file, function.name, reason, function.line});
    }
}

static int compare_objects(const void *left, const void *right)
{
    const CodeLocation *a = &((const PlacedCounts *)left)->location,
                       *b = &((const PlacedCounts *)right)->location;
    return (a->object > b->object) - (a->object < b->object);
}

/* File by file, since only so many stay open. */
static const InstructionProfile **find_sites(CounterSamples *samples)
{
    PlacedCounts *placed = samples->placed.items;
    if (samples->placed.count > 1)
        qsort(placed, samples->placed.count, sizeof *placed, compare_objects);
    const InstructionProfile **sites =
        ARENA_NEW(&samples->arena, const InstructionProfile *, samples->placed.count);
    for (size_t i = 0; i < samples->placed.count; i++)
        sites[i] =
            profile_site(samples->profile, placed[i].location.object, placed[i].location.offset);
    return sites;
}

RunTotal counter_samples_attribute(Arena *arena, CounterSamples *samples, CounterTotals *totals,
                                   Result *result)
{
    while (samples->waiting.count > 0)
        counter_samples_end_poll(samples);
    const InstructionProfile **sites = find_sites(samples);
    totals->samples = samples->count;
    Attribution attribution = {
        arena, samples->set, totals, counter_own_cycles(totals->counts),
        profile_totals_create(&samples->arena, samples->profile, ORIGIN_COUNTED)};
    size_t function_count = samples->profile->functions.count;
    SampledCounts *functions = ARENA_NEW(&samples->arena, SampledCounts, function_count);
    for (size_t i = 0; i < samples->placed.count; i++) {
        const SampledCounts *counts = &samples->placed.items[i].counts;
        Slots slots = slots_of(&attribution, counts->of);
        profile_totals_add(&attribution.sums, sites[i], &slots);
        add_counts(&functions[inline_stack_innermost(sites[i]->inline_stack)], counts);
        totals->placed_cycles += counts->of[EVENT_CYCLES];
    }
    for (size_t i = 0; i < function_count; i++)
        list_function(&attribution, i, &functions[i], result);
    functions_sort(result);

    Slots slots = slots_of(&attribution, totals->counts);
    RunTotal total = {.samples = samples->count};
    if (slots_total(slots.of) > 0) {
        total.shares = profile_totals_shares(&attribution.sums, &slots);
        set_counts(&attribution, totals->counts, &total.cycles, &total.instructions);
    }
    return total;
}
