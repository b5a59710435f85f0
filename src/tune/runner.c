#include "tune/runner.h"

#include "base/file.h"
#include "base/progress.h"
#include "measure/stopwatch.h"
#include "tune/shell.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { CANNOT_RUN = 126 };
static const double hang_factor = 4, hang_seconds = 2, training_factor = 50;
static const double slice_seconds = 0.012;
static const double least_busy = 0.85,
                    most_busy = 1.1;          /* CPU time over wall time, for one thread */
static const double start_up_seconds = 0.002; /* that even a busy program seems to wait */

bool runner_open(Arena *arena, const TuneRequest *request, const char *folder, Runner *runner,
                 Error *error)
{
    size_t count = request->runs.count;
    *runner = (Runner){
        arena, request, folder, ARENA_NEW(arena, Workload, count), count, {request->tolerance}};
    for (size_t i = 0; i < count; i++)
        runner->workloads[i].script = request->runs.items[i];
    if (request->ignored && !leeway_ignore(&runner->leeway, "--ignore", request->ignored, error))
        return false;
    if (request->time_pattern) {
        runner->time_pattern =
            leeway_ignore(&runner->leeway, "--time", request->time_pattern, error);
        if (!runner->time_pattern)
            return false;
        if (runner->time_pattern->re_nsub == 0) {
            error_set(error, "--time needs a group around the number");
            return error_hint(error, "as in --time 'took ([0-9.]+) s'");
        }
    }
    return folder_create(folder, error);
}

void runner_close(Runner *runner)
{
    Error ignored;
    leeway_free(&runner->leeway);
    if (runner->folder)
        folder_remove(runner->folder, &ignored);
}

static const char *own_file(Arena *arena, const Runner *runner, const char *name)
{
    return arena_format(arena, "%s/%s", runner->folder, name);
}

/* Output 0 is standard output. */
static const char *expected_file(Arena *arena, const Runner *runner, size_t workload, size_t output)
{
    return arena_format(arena, "%s/expected-%zu-%zu", runner->folder, workload, output);
}

/* ---- One run ---- */

static bool run_once(Arena *arena, Runner *runner, size_t index, bool sliced, double limit,
                     double deadline, Lap *lap, Error *error)
{
    Workload *workload = &runner->workloads[index];
    for (size_t i = 0; i < workload->outputs.count; i++)
        unlink(workload->outputs.items[i]);
    Command command =
        shell_command(arena, workload->script, own_file(arena, runner, "stdout"),
                      own_file(arena, runner, "stderr"), fmin(limit, deadline - clock_seconds()));
    Stopwatch *stopwatch =
        sliced ? stopwatch_open(fmax(fmin(runner->patience, workload->seconds), 0), slice_seconds)
               : NULL;
    if (sliced)
        stopwatch_set_deadline(stopwatch, deadline);
    double start = clock_seconds();
    *lap = (Lap){0};
    bool ok = sliced ? stopwatch_run(stopwatch, &command, lap, error)
                     : process_run(&command, &lap->outcome, error);
    if (sliced)
        stopwatch_close(stopwatch);
    else
        lap->seconds = clock_seconds() - start;
    runner->patience -= clock_seconds() - start - lap->seconds;
    runner->running += lap->seconds;
    process_end_strays();
    if (ok && (lap->outcome.timed_out || lap->outcome.status != 0))
        snprintf(runner->ending, sizeof runner->ending, "%s",
                 shell_failure(arena, &command, lap->outcome));
    else
        strcpy(runner->ending, "exits with status 0");
    return ok;
}

static const char *run_check(Arena *arena, Runner *runner, size_t index, double limit)
{
    const char *log = own_file(arena, runner, "check");
    const char *environment[] = {
        arena_format(arena, "PERFCAST_STDOUT=%s", own_file(arena, runner, "stdout")),
        arena_format(arena, "PERFCAST_EXPECTED=%s", expected_file(arena, runner, index, 0)),
        arena_format(arena, "PERFCAST_WORKLOAD=%zu", index + 1), NULL};
    Command command = shell_command(arena, runner->request->check, log, log, limit);
    command.environment = environment;
    Outcome outcome;
    Error error;
    double start = clock_seconds();
    bool started = shell_run(&command, &outcome, &error);
    runner->running += clock_seconds() - start;
    if (started && outcome.status == 0)
        return NULL;
    return arena_format(arena, "the check %s",
                        started ? shell_failure(arena, &command, outcome) : "cannot be run");
}

/* How the last run's output is wrong, or NULL. */
static const char *find_fault(Arena *arena, Runner *runner, size_t index, double deadline)
{
    if (runner->request->check)
        return run_check(arena, runner, index, deadline - clock_seconds());
    const StringList *outputs = &runner->workloads[index].outputs;
    for (size_t i = 0; i <= outputs->count; i++) {
        const char *path = i ? outputs->items[i - 1] : own_file(arena, runner, "stdout");
        const char *difference =
            lines_differ(arena, expected_file(arena, runner, index, i), path, &runner->leeway);
        if (difference)
            return arena_format(arena, "%s differs: %s", i ? path : "standard output", difference);
    }
    return NULL;
}

static double printed_time(Arena *arena, const Runner *runner)
{
    return lines_sum(own_file(arena, runner, "stdout"), runner->time_pattern) +
           lines_sum(own_file(arena, runner, "stderr"), runner->time_pattern);
}

static double read_clock(Arena *arena, Runner *runner, const Lap *lap)
{
    if (runner->clock == CLOCK_BY_PRINTED)
        return printed_time(arena, runner);
    if (runner->clock == CLOCK_BY_WALL)
        return lap->seconds;
    runner->hertz = runner->hertz > 0 ? runner->hertz : lap->hertz;
    return fmax(lap->outcome.cpu_seconds, 1e-6) * (lap->hertz > 0 ? lap->hertz / runner->hertz : 1);
}

static bool run_all(Arena *arena, Runner *runner, bool timed, bool checks, double deadline,
                    Timing *timing, Error *error)
{
    *timing = (Timing){.seconds = ARENA_NEW(arena, double, runner->count)};
    for (size_t i = 0; i < runner->count && timing->state == TIMING_TIMED; i++) {
        const Workload *workload = &runner->workloads[i];
        double limit = workload->seconds * (timed ? hang_factor : training_factor) + hang_seconds;
        Lap lap;
        if (!run_once(arena, runner, i, timed && runner->clock == CLOCK_BY_CYCLES, limit, deadline,
                      &lap, error))
            return false;
        timing->seconds[i] = timed ? read_clock(arena, runner, &lap) : 1;
        timing->time += log(timing->seconds[i]) / (double)runner->count;
        timing->disturbed += lap.disturbed / (double)runner->count;
        if (lap.outcome.timed_out || lap.outcome.status != workload->status) {
            timing->state = TIMING_FAILED;
            timing->reason = arena_format(arena, "it %s", runner->ending);
        } else if (!isfinite(timing->time)) {
            *timing = (Timing){TIMING_DIFFERS, "it prints no time above zero"};
        } else if (checks && (timing->reason = find_fault(arena, runner, i, deadline))) {
            timing->state = TIMING_DIFFERS;
        }
        timing->is_cut = timing->state != TIMING_TIMED && clock_seconds() >= deadline;
    }
    return true;
}

bool runner_time(Arena *arena, Runner *runner, bool checks, double deadline, Timing *timing,
                 Error *error)
{
    return run_all(arena, runner, true, checks, deadline, timing, error);
}

bool runner_train(Arena *arena, Runner *runner, double deadline, Timing *timing, Error *error)
{
    return run_all(arena, runner, false, false, deadline, timing, error);
}

/* ---- The baseline ---- */

static struct timespec changed_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_ctim
                                                               : (struct timespec){0};
}

static bool run_baseline(Runner *runner, size_t index, double deadline, Lap *lap, Error *error)
{
    Arena *arena = runner->arena;
    Workload *workload = &runner->workloads[index];
    if (!run_once(arena, runner, index, false, INFINITY, deadline, lap, error))
        return false;
    workload->seconds = fmax(workload->seconds, lap->seconds);
    if (lap->outcome.timed_out && clock_seconds() >= deadline) {
        error_set(error, "at -O2, `%s` does not end within the budget", workload->script);
        return error_hint(error, "raise --budget, or choose a shorter workload");
    }
    return lap->outcome.status < CANNOT_RUN ||
           error_set(error, "at -O2, `%s` %s", workload->script, runner->ending);
}

/* A named file is deleted before a run only once that workload has been seen to write it. The pause
 * lets the file system's clock tick. */
static bool learn_outputs(Runner *runner, size_t index, double deadline, Lap *lap, Error *error)
{
    Arena *arena = runner->arena;
    Workload *workload = &runner->workloads[index];
    const StringList *named = &runner->request->outputs;
    struct timespec *before = ARENA_NEW(arena, struct timespec, named->count);
    for (size_t i = 0; i < named->count; i++)
        before[i] = changed_at(named->items[i]);
    if (named->count > 0)
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    if (!run_baseline(runner, index, deadline, lap, error))
        return false;
    workload->status = lap->outcome.status;
    if (workload->status != 0)
        runner->note = arena_format(arena, "At -O2, `%s` %s. That was taken to be right.",
                                    workload->script, runner->ending);
    bool ok =
        file_copy(own_file(arena, runner, "stdout"), expected_file(arena, runner, index, 0), error);
    for (size_t i = 0; ok && i < named->count; i++) {
        struct timespec after = changed_at(named->items[i]);
        if (!after.tv_sec ||
            (after.tv_sec == before[i].tv_sec && after.tv_nsec == before[i].tv_nsec))
            continue;
        LIST_PUSH(arena, &workload->outputs, named->items[i]);
        ok = file_copy(named->items[i],
                       expected_file(arena, runner, index, workload->outputs.count), error);
    }
    return ok;
}

static bool check_steady(Runner *runner, size_t index, double deadline, Lap *lap, Error *error)
{
    const Workload *workload = &runner->workloads[index];
    if (!run_baseline(runner, index, deadline, lap, error))
        return false;
    if (lap->outcome.status != workload->status)
        return error_set(error, "at -O2, `%s` exits with status %d and then with %d",
                         workload->script, workload->status, lap->outcome.status);
    if (runner->time_pattern && !(printed_time(runner->arena, runner) > 0)) {
        error_set(error, "`%s` prints no time above zero that --time matches", workload->script);
        return error_hint(error, "its first group must match just a number, on either stream");
    }
    const char *fault = find_fault(runner->arena, runner, index, deadline);
    if (!fault)
        return true;
    if (runner->request->check)
        return error_set(error, "even at -O2, %s", fault);
    error_set(error, "the output of `%s` varies between two runs at -O2: %s", workload->script,
              fault);
    return error_hint(error, "fix its seed, leave out such lines with --ignore REGEX, or judge it "
                             "with --check COMMAND");
}

static bool is_written(const Runner *runner, const char *path)
{
    for (const Workload *each = runner->workloads; each < runner->workloads + runner->count; each++)
        for (size_t i = 0; i < each->outputs.count; i++)
            if (each->outputs.items[i] == path)
                return true;
    return false;
}

/* CPU time stands for a program's time only if it neither waits nor works on several threads. */
bool runner_learn(Runner *runner, double deadline, Error *error)
{
    const TuneRequest *request = runner->request;
    bool is_busy = !request->by_wall_clock;
    for (size_t i = 0; i < runner->count; i++) {
        Lap laps[2];
        if (!learn_outputs(runner, i, deadline, &laps[0], error) ||
            !check_steady(runner, i, deadline, &laps[1], error))
            return false;
        const Lap *lap = &laps[laps[1].seconds < laps[0].seconds];
        is_busy = is_busy && lap->outcome.cpu_seconds < most_busy * lap->seconds &&
                  lap->outcome.cpu_seconds > least_busy * (lap->seconds - start_up_seconds);
    }
    for (size_t i = 0; i < request->outputs.count; i++)
        if (!is_written(runner, request->outputs.items[i]))
            return error_at(error, request->outputs.items[i], 0, "no workload writes this output");
    runner->clock = runner->time_pattern ? CLOCK_BY_PRINTED
                    : is_busy            ? CLOCK_BY_CYCLES
                                         : CLOCK_BY_WALL;
    return true;
}
