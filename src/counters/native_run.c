/* All that can fail is done while the program waits at its gate. */
#include "counters/native_run.h"

#include "base/clock.h"
#include "counters/reaper.h"
#include "profile/linger.h"
#include "profile/program_check.h"
#include "profile/signals.h"

#include <signal.h>
#include <sys/resource.h>

typedef struct {
    const PerfCalls *calls;
    NativeWatcher watcher;
    bool is_watched;
    uint64_t samples;
    Reaper reaper;
    CountedChildren children;
    ReaperReport report;
    int interruption;
} NativeRun;

/* Returns whether the program had ended before this reading, which then has all its records. */
static bool read_once(NativeRun *native)
{
    native->calls->pause();
    bool has_ended = reaper_program_has_ended(&native->reaper);
    native->samples = native->watcher.read(native->watcher.context);
    children_update(&native->children);
    return has_ended;
}

static void let_processes_end(NativeRun *native)
{
    Interruption interruption = signals_received();
    if (!read_once(native) && !interruption.from_terminal)
        kill(native->reaper.program, interruption.signal);
    if (!interruption.from_terminal)
        children_signal(&native->children, interruption.signal);
    double deadline = clock_seconds() + GRACE_SECONDS;
    while (!signals_received().urgent && clock_seconds() < deadline)
        if (read_once(native) && native->children.running == 0)
            return;
}

static CountingEnd follow(NativeRun *native, const char *name, Error *error)
{
    native->is_watched = native->watcher.open(native->watcher.context, native->reaper.program,
                                              &native->children, error);
    if (!native->is_watched)
        return COUNTING_NOT_SET_UP;
    if (!reaper_release(&native->reaper)) {
        error_system(error, name, "run");
        return COUNTING_FAILED;
    }
    while (!read_once(native) && !signals_received().signal)
        continue;
    Linger linger = linger_start();
    while (native->children.running > 0 && linger_goes_on(&linger, native->samples))
        read_once(native);
    if (signals_received().signal)
        let_processes_end(native);
    return COUNTING_DONE;
}

static CountingEnd run(NativeRun *native, const char *const *arguments, Error *error)
{
    if (!reaper_start(arguments, &native->reaper, error))
        return COUNTING_NOT_SET_UP;
    /* A large machine needs more descriptors than the usual soft limit. */
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    signals_hold();
    CountingEnd outcome = follow(native, arguments[0], error);
    native->report = reaper_finish(&native->reaper);
    if (native->is_watched) {
        native->watcher.read(native->watcher.context);
        native->watcher.close(native->watcher.context);
    }
    setrlimit(RLIMIT_NOFILE, &files);
    native->interruption = signals_release();
    return outcome;
}

static void warn_of_children(Arena *arena, const NativeRun *native, Warnings *warnings)
{
    int number = native->children.fatal_signal;
    const char *name = number ? warning_name_signal(arena, number) : NULL;
    if (number)
        warnings_add(arena, warnings, WARNING_CHILD_KILLED,
                     "A process that the program started was ended by %s, so the figures may lack "
                     "a part of its work.",
                     name ? name : "a signal");
    if (native->report.left_processes)
        warnings_add(arena, warnings, WARNING_CHILD_RUNNING,
                     "Processes that the program started still ran when it ended, and were killed. "
                     "To count all their work, have the program wait for them.");
}

CountingEnd native_run(Arena *arena, const char *const *arguments, const PerfCalls *calls,
                       NativeWatcher watcher, RunEnd *end, Warnings *warnings, Error *error)
{
    if (!program_check(arguments[0], error))
        return COUNTING_FAILED;
    NativeRun native = {calls, watcher};
    CountingEnd outcome = run(&native, arguments, error);
    int interruption = native.interruption;
    *end = (RunEnd){interruption ? 128 + interruption : native.report.status, interruption,
                    native.report.system_seconds, native.report.user_seconds};
    if (outcome == COUNTING_DONE && !interruption)
        warn_of_children(arena, &native, warnings);
    children_free(&native.children);
    return outcome;
}
