#include "counters/run.h"

#include "counters/watch.h"

typedef struct {
    const CounterMachine *machine;
    const CounterSet *set;
    CounterSamples *samples;
    CounterWatch *watch;
    CounterTotals totals;
} CountedRun;

static bool open_counters(void *context, pid_t program, CountedChildren *children, Error *error)
{
    CountedRun *counting = context;
    const CounterMachine *machine = counting->machine;
    if (counter_machine_needs_pinning(machine) &&
        machine->calls->set_affinity(program, sizeof(cpu_set_t), &machine->usable) != 0)
        return error_system(error, "", "keep the program to the performance cores");
    counting->watch =
        counter_watch_open(machine, counting->set, program, counting->samples, children, error);
    return counting->watch != NULL;
}

static uint64_t read_counters(void *context)
{
    CountedRun *counting = context;
    counter_watch_read(counting->watch);
    return counter_watch_samples(counting->watch);
}

static void close_counters(void *context)
{
    CountedRun *counting = context;
    counting->totals = counter_watch_close(counting->watch);
}

static CountingEnd refuse_uncounted(const CountedRun *counting, const char *name, int status,
                                    Error *error)
{
    error_at(error, name, 0, "ran, with exit status %d, but nothing was counted", status);
    const CounterTotals *totals = &counting->totals;
    if (totals->efficiency_seconds > 0)
        error_hint(error, "it kept to the efficiency cores; use --backend simulated");
    else if (totals->seconds > 0 && totals->running[EVENT_CYCLES] == 0)
        error_hint(error, "another profiler may hold the counters; use --backend simulated");
    else
        error_hint(error, "Linux takes the counters from a set-user-ID program; measure a copy");
    return COUNTING_FAILED;
}

CountingEnd counters_run(Arena *arena, const MeasureRequest *request, const CounterMachine *machine,
                         const CounterSet *set, Result *result, RunTotal *total, RunEnd *end,
                         Error *error)
{
    Profile profile = {.no_inline = request->no_inline, .inline_library = request->inline_library};
    CountedRun counting = {machine, set, counter_samples_create(set, &profile)};
    NativeWatcher watcher = {&counting, open_counters, read_counters, close_counters};
    CountingEnd outcome = native_run(arena, request->arguments, machine->calls, watcher, end,
                                     &result->warnings, error);
    if (outcome == COUNTING_DONE) {
        counting.totals.user_seconds = end->user_seconds;
        *total = counter_samples_attribute(arena, counting.samples, &counting.totals, result);
        counter_totals_describe(arena, machine, set, &counting.totals, result);
        if (total->cycles == 0 && end->status <= 128)
            outcome = refuse_uncounted(&counting, request->arguments[0], end->status, error);
    }
    counter_samples_destroy(counting.samples);
    profile_free(&profile);
    return outcome;
}
