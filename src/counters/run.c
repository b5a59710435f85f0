/* All that can fail is done while the program waits at its gate. */
#include "counters/run.h"

#include "base/clock.h"
#include "counters/reaper.h"
#include "counters/watch.h"
#include "profile/linger.h"
#include "profile/program_check.h"
#include "profile/signals.h"

#include <signal.h>
#include <sys/resource.h>

typedef struct {
    const CounterMachine *machine;
    const CounterSet *set;
    CounterSamples *samples;
    Reaper reaper;
    CountedChildren children;
    CounterWatch *watch;
    CounterTotals totals;
    ReaperReport report;
    int interruption;
} CountedRun;

static bool set_up(CountedRun *counting, Error *error)
{
    const CounterMachine *machine = counting->machine;
    pid_t program = counting->reaper.program;
    if (counter_machine_needs_pinning(machine) &&
        machine->calls->set_affinity(program, sizeof(cpu_set_t), &machine->usable) != 0)
        return error_system(error, "", "keep the program to the performance cores");
    counting->watch = counter_watch_open(machine, counting->set, program, counting->samples,
                                         &counting->children, error);
    return counting->watch != NULL;
}

/* Returns whether the program had ended before this reading, which then has all its records. */
static bool read_once(CountedRun *counting)
{
    counting->machine->calls->pause();
    bool has_ended = reaper_program_has_ended(&counting->reaper);
    counter_watch_read(counting->watch);
    children_update(&counting->children);
    return has_ended;
}

static void let_processes_end(CountedRun *counting)
{
    Interruption interruption = signals_received();
    if (!read_once(counting) && !interruption.from_terminal)
        kill(counting->reaper.program, interruption.signal);
    if (!interruption.from_terminal)
        children_signal(&counting->children, interruption.signal);
    double deadline = clock_seconds() + GRACE_SECONDS;
    while (!signals_received().urgent && clock_seconds() < deadline)
        if (read_once(counting) && counting->children.running == 0)
            return;
}

static CountingEnd follow(CountedRun *counting, const char *name, Error *error)
{
    if (!set_up(counting, error))
        return COUNTING_NOT_SET_UP;
    if (!reaper_release(&counting->reaper)) {
        error_system(error, name, "run");
        return COUNTING_FAILED;
    }
    while (!read_once(counting) && !signals_received().signal)
        continue;
    Linger linger = linger_start();
    while (counting->children.running > 0 &&
           linger_goes_on(&linger, counter_watch_samples(counting->watch)))
        read_once(counting);
    if (signals_received().signal)
        let_processes_end(counting);
    return COUNTING_DONE;
}

static CountingEnd run(CountedRun *counting, const char *const *arguments, Error *error)
{
    if (!reaper_start(arguments, &counting->reaper, error))
        return COUNTING_NOT_SET_UP;
    /* A large machine needs more descriptors than the usual soft limit. */
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    signals_hold();
    CountingEnd outcome = follow(counting, arguments[0], error);
    counting->report = reaper_finish(&counting->reaper);
    if (counting->watch) {
        counter_watch_read(counting->watch);
        counting->totals = counter_watch_close(counting->watch);
        counting->totals.user_seconds = counting->report.user_seconds;
    }
    setrlimit(RLIMIT_NOFILE, &files);
    counting->interruption = signals_release();
    return outcome;
}

static void warn_of_children(Arena *arena, const CountedRun *counting, Warnings *warnings)
{
    int number = counting->children.fatal_signal;
    const char *name = number ? warning_name_signal(arena, number) : NULL;
    if (number)
        warnings_add(arena, warnings, WARNING_CHILD_KILLED,
                     "A process that the program started was ended by %s, so the figures may lack "
                     "a part of its work.",
                     name ? name : "a signal");
    if (counting->report.left_processes)
        warnings_add(arena, warnings, WARNING_CHILD_RUNNING,
                     "Processes that the program started still ran when it ended, and were killed. "
                     "To count all their work, have the program wait for them.");
}

static CountingEnd refuse_uncounted(const CountedRun *counting, const char *name, Error *error)
{
    error_at(error, name, 0, "ran, with exit status %d, but nothing was counted",
             counting->report.status);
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
    const char *name = request->arguments[0];
    if (!program_check(name, error))
        return COUNTING_FAILED;
    Profile profile = {.no_inline = request->no_inline};
    CountedRun counting = {machine, set, counter_samples_create(set, &profile)};
    CountingEnd outcome = run(&counting, request->arguments, error);
    int interruption = counting.interruption;
    *end = (RunEnd){interruption ? 128 + interruption : counting.report.status, interruption,
                    counting.report.system_seconds, counting.report.user_seconds};
    if (outcome == COUNTING_DONE) {
        *total = counter_samples_attribute(arena, counting.samples, &counting.totals, result);
        counter_totals_describe(arena, machine, set, &counting.totals, result);
        if (!interruption)
            warn_of_children(arena, &counting, &result->warnings);
        if (total->cycles == 0 && end->status <= 128)
            outcome = refuse_uncounted(&counting, name, error);
    }
    children_free(&counting.children);
    counter_samples_destroy(counting.samples);
    profile_free(&profile);
    return outcome;
}
