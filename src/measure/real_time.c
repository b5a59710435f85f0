#include "measure/real_time.h"

#include "base/buffer.h"
#include "counters/choose.h"
#include "counters/clock/sampler.h"
#include "counters/run.h"

#include <math.h>

static bool begin_input(RepeatedInput *input, Error *error)
{
    return !input || repeat_input_begin(input, error);
}

static bool end_input(RepeatedInput *input, Error *error)
{
    return !input || repeat_input_end(input, error);
}

static ClockProfile *sample_by_clock(Arena *arena, const MeasureRequest *request,
                                     const CounterMachine *machine, RepeatedInput *input,
                                     RunEnd *end, Warnings *warnings, Error *error)
{
    ClockSampler *sampler = clock_sampler_create(machine, request);
    bool ok = true;
    int run = 0, first_status = 0;
    do {
        ok = begin_input(input, error);
        if (!ok)
            break;
        ok = clock_sampler_run(arena, sampler, request->arguments, end, warnings, error);
        ok = end_input(input, error) && ok;
        first_status = run++ == 0 ? end->status : first_status;
    } while (ok && run < request->repeat && !end->interruption && end->status == first_status);
    if (ok && !end->interruption && end->status != first_status)
        warnings_add(
            arena, warnings, WARNING_REPEATS_DIFFER,
            "The runs end differently: run %d ended with status %d, and the first with %d.", run,
            end->status, first_status);
    ClockProfile *clock = ok ? clock_sampler_finish(arena, sampler, warnings) : NULL;
    clock_sampler_destroy(sampler);
    return clock;
}

/* Counters give the cycles of user mode, and so the rate at which the program really ran. */
static ClockProfile *from_counters(Arena *arena, const Result *counted, const RunTotal *total,
                                   const RunEnd *end, const char *cpu)
{
    double seconds = fmax(end->user_seconds + end->system_seconds, 1e-6);
    double hertz =
        end->user_seconds > 0.1 ? (double)total->cycles / end->user_seconds : host_measure_hertz();
    seconds = fmax(seconds, (double)total->cycles / hertz);
    ClockProfile *clock = ARENA_NEW(arena, ClockProfile, 1);
    *clock = (ClockProfile){"cycle counter",
                            arena_string(arena, cpu),
                            seconds,
                            round(hertz),
                            fmax(1 - (double)total->cycles / hertz / seconds, 0),
                            .samples = total->samples,
                            .runs = 1};
    for (size_t i = 0; i < counted->functions.count; i++) {
        const FunctionResult *source = &counted->functions.items[i];
        double weight = fmin((double)source->cycles / hertz / seconds, 1);
        ClockFunction function = {
            {source->name, source->file, source->object, source->line}, {weight}, NAN};
        for (size_t j = 0; j < source->lines.count; j++)
            LIST_PUSH(
                arena, &function.lines,
                (ClockLine){source->lines.items[j].line, {weight * source->lines.items[j].weight}});
        LIST_PUSH(arena, &clock->functions, function);
    }
    return clock;
}

static CountingEnd sample_by_counters(Arena *arena, const MeasureRequest *request,
                                      const CounterMachine *machine, RepeatedInput *input,
                                      RunEnd *end, Result *result, ClockProfile **clock,
                                      Error *error)
{
    CounterSet set;
    if (!request->with_clock || request->repeat > 1 ||
        counters_choose(machine, &set, error) != COUNTERS_WORK)
        return COUNTING_NOT_SET_UP;
    Result counted = {0};
    RunTotal total = {0};
    if (!begin_input(input, error))
        return COUNTING_FAILED;
    CountingEnd outcome = counters_run(arena, request, machine, &set, &counted, &total, end, error);
    if (!end_input(input, error))
        return COUNTING_FAILED;
    if (outcome == COUNTING_DONE) {
        result->warnings = counted.warnings;
        *clock = from_counters(arena, &counted, &total, end, machine->host.name);
    }
    return outcome;
}

bool real_time_run(Arena *arena, const MeasureRequest *request, const CounterMachine *machine,
                   RepeatedInput *input, Result *result, int *interruption, Error *error)
{
    *result = (Result){arena_string(arena, machine->host.name)};
    for (const char *const *word = request->arguments; *word; word++)
        LIST_PUSH(arena, &result->command, arena_string(arena, *word));
    RunEnd end = {0};
    ClockProfile *clock = NULL;
    if (sample_by_counters(arena, request, machine, input, &end, result, &clock, error) ==
        COUNTING_NOT_SET_UP)
        clock = sample_by_clock(arena, request, machine, input, &end, &result->warnings, error);
    *interruption = end.interruption;
    if (!clock)
        return false;
    clock->exit_status = end.status;
    result->clock = clock;
    result->partial = end.interruption != 0;
    if (result->partial || end.status != request->normal_status)
        warnings_add_ending(arena, &result->warnings, end.status, result->partial);
    return true;
}

static void name_disagreeing_functions(const Result *result, Buffer *names)
{
    enum { MOST_NAMED = 5 };
    int count = 0;
    for (size_t i = 0; i < result->functions.count && count < MOST_NAMED; i++) {
        const FunctionResult *function = &result->functions.items[i];
        FunctionPlace place = {function->name, function->file, function->object, function->line};
        ClockComparison comparison = clock_profile_compare(
            result->clock, &place, -1, false, function->cycles, function->kernel_cycles);
        if (comparison.disagrees)
            buffer_format(names, "%s`%s` (%+.0f%%)", count++ ? ", " : "", function->name,
                          100 * comparison.error);
    }
}

/* What casts doubt on the native run alone does not make the simulated one unfit. */
void real_time_attach(Arena *arena, const Result *native, Result *simulated)
{
    const RunTotal *total = simulated->total;
    simulated->clock = native->clock;
    if (native->clock->exit_status != total->exit_status)
        warnings_add(arena, &simulated->warnings, WARNING_REPEATS_DIFFER,
                     "The native run ended with status %d, and the traced one with %d, so they did "
                     "different work.",
                     native->clock->exit_status, total->exit_status);
    for (size_t i = 0; i < native->warnings.count; i++) {
        const Warning *warning = &native->warnings.items[i];
        if (!warnings_find(&simulated->warnings, warning->kind))
            warnings_add(arena, &simulated->warnings, WARNING_NATIVE_RUN, "In the native run: %s",
                         warning->message);
    }
    ClockComparison whole =
        clock_profile_compare(native->clock, NULL, -1, false, total->cycles, total->kernel_cycles);
    Buffer names = {0};
    name_disagreeing_functions(simulated, &names);
    if (whole.disagrees || names.size > 0)
        warnings_add(arena, &simulated->warnings, WARNING_CLOCK_DIFFERS,
                     "The simulation disagrees with the clock. Its cycles are %.0f%% too %s for "
                     "the whole run%s%s. "
                     "Trust the shares less there.%s%s",
                     100 * fabs(whole.error), whole.error < 0 ? "low" : "high",
                     names.size > 0 ? ", and are off for " : "", buffer_text(&names),
                     native->clock->runs == 1 && whole.error < 0
                         ? " A busy machine also slows a native run, which --repeat allows for."
                         : "",
                     simulated->host
                         ? " `perfcast doctor --calibrate` makes a table for this machine."
                         : "");
    buffer_free(&names);
}
