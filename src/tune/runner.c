/* Watching a run slows it. So each binary is watched once, and is timed only if it changes the same
 * files as the baseline. Those can then be restored without watching. */
#include "tune/runner.h"

#include "base/clock.h"
#include "base/files/file.h"
#include "records/result_read.h"
#include "timing/shell.h"
#include "timing/timed_command.h"
#include "tune/workspace/paths.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LARGEST_REPORT = 256 << 20, CANNOT_RUN = 126 };
static const double hang_factor = 4, training_factor = 50;
static const double slice_seconds = 0.012;
static const struct timespec file_clock_tick = {.tv_nsec = 20000000};

bool runner_open(Arena *arena, const TuneRequest *request, Workspace *workspace, const char *folder,
                 Runner *runner, Error *error)
{
    StringList scripts = {0};
    strings_append(arena, &scripts, &request->runs);
    strings_append(arena, &scripts, &request->confirmations);
    size_t count = scripts.count;
    *runner = (Runner){arena,
                       request,
                       workspace,
                       folder,
                       ARENA_NEW(arena, RunnerWorkload, count),
                       .count = count,
                       .tolerance = {request->tolerance}};
    for (size_t i = 0; i < count; i++)
        runner->workloads[i].script = scripts.items[i];
    if (request->ignored &&
        !tolerance_ignore(&runner->tolerance, "--ignore", request->ignored, error))
        return false;
    if (request->time_pattern) {
        runner->time_pattern =
            tolerance_ignore(&runner->tolerance, "--time", request->time_pattern, error);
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
    tolerance_free(&runner->tolerance);
    arena_free(&runner->settings);
    if (runner->folder)
        folder_remove(runner->folder, &ignored);
}

void runner_select(Runner *runner, bool confirms)
{
    const TuneRequest *request = runner->request;
    runner->first = confirms ? request->runs.count : 0;
    runner->count = confirms ? request->confirmations.count : request->runs.count;
}

void runner_set_environment(Runner *runner, const StringList *settings)
{
    arena_reset(&runner->settings);
    runner->environment = ARENA_NEW(&runner->settings, const char *, settings->count + 1);
    for (size_t i = 0; i < settings->count; i++)
        runner->environment[i] = arena_string(&runner->settings, settings->items[i]);
}

static const char *own_file(Arena *arena, const Runner *runner, const char *name)
{
    return arena_format(arena, "%s/%s", runner->folder, name);
}

static const char *expected_output(Arena *arena, const Runner *runner, size_t workload)
{
    return arena_format(arena, "%s/expected-%zu", runner->folder, workload);
}

static UndoLog *run_log(const Runner *runner)
{
    return &runner->workspace->runs.log;
}

/* ---- One run ---- */

typedef struct {
    size_t index; /* of the workload */
    RunMode mode;
    bool is_watched;
    double deadline;
    double usual_seconds, hang_factor;
    const char **arguments; /* in place of the shell's; or NULL */
    Lap lap;
} WorkloadRun;

/* The watcher for `run` and its check, or NULL. */
static WatchedCommand *watch_of(const Runner *runner, const WorkloadRun *run)
{
    Workspace *workspace = runner->workspace;
    return workspace->watches && (run->is_watched || runner->sporadic_file) ? &workspace->runs
                                                                            : NULL;
}

static bool run_once(Arena *arena, Runner *runner, WorkloadRun *run, Error *error)
{
    const RunnerWorkload *workload = &runner->workloads[run->index];
    Command command =
        shell_command(arena, workload->script, own_file(arena, runner, "stdout"),
                      own_file(arena, runner, "stderr"), run->deadline - clock_seconds());
    command.arguments = run->arguments ? run->arguments : command.arguments;
    command.environment = runner->environment;
    double patience = fmax(fmin(runner->patience, workload->seconds), 0);
    TimedCommandOptions options = {
        run->mode, run->usual_seconds, run->hang_factor, {slice_seconds, patience, run->deadline}};
    WatchedCommand *watch = watch_of(runner, run);
    double start = clock_seconds();
    if (watch)
        watcher_wrap(arena, watch, &command);
    bool ok = timed_command_run(&options, command, &run->lap, error) &&
              (!watch || watcher_collect(watch, error));
    double elapsed = clock_seconds() - start;
    double waited = run->mode == RUN_SLICED ? elapsed - run->lap.seconds : 0;
    runner->patience -= waited;
    runner->running += elapsed - waited;
    undo_date_changes(run_log(runner));
    snprintf(runner->ending, sizeof runner->ending, "%s",
             shell_failure(arena, &command, run->lap.outcome));
    return ok;
}

/* ---- Checking its output ---- */

static bool run_check(Arena *arena, Runner *runner, const WorkloadRun *run, RunTimes *timing,
                      Error *error)
{
    const char *log = own_file(arena, runner, "check");
    const char *environment[] = {
        arena_format(arena, "PERFCAST_STDOUT=%s", own_file(arena, runner, "stdout")),
        arena_format(arena, "PERFCAST_EXPECTED=%s", expected_output(arena, runner, run->index)),
        arena_format(arena, "PERFCAST_WORKLOAD=%zu", run->index + 1), NULL};
    double start = clock_seconds();
    Command command = shell_command(arena, runner->request->check, log, log, run->deadline - start);
    command.environment = environment;
    ProcessResult outcome;
    if (!workspace_run(arena, runner->workspace, watch_of(runner, run), &command, &outcome, error))
        return false;
    runner->running += clock_seconds() - start;
    if (outcome.status != 0)
        timing->reason =
            arena_format(arena, "the check %s", shell_failure(arena, &command, outcome));
    return true;
}

static void note_sporadic_file(Runner *runner, const char *path)
{
    runner->sporadic_file =
        runner->sporadic_file ? runner->sporadic_file : arena_string(runner->arena, path);
    runner->relaxations++;
}

static void compare_files(Arena *arena, Runner *runner, size_t index, unsigned kind,
                          RunTimes *timing)
{
    const UndoLog *log = run_log(runner);
    const WrittenFiles *files = &runner->workloads[index].files;
    for (size_t i = 0; i < files->count && !timing->reason; i++) {
        WrittenFile *file = &files->items[i];
        const char *fault = written_fault(arena, log, file, &runner->tolerance);
        if (fault && kind & PASS_BASELINE && !file->is_named) {
            written_relax(log, file, &runner->tolerance);
            runner->relaxations++;
            if (!written_is_changed(undo_find(log, file->path)))
                note_sporadic_file(runner, file->path);
        } else if (fault) {
            timing->reason =
                arena_format(arena, "%s differs: %s", path_shown(arena, file->path), fault);
            timing->blames_file = !file->is_named;
        }
    }
}

/* Only a watched run adds to the log. */
static void find_unexpected_change(Arena *arena, Runner *runner, unsigned kind, RunTimes *timing)
{
    const UndoLog *log = run_log(runner);
    for (size_t i = runner->known_files; i < log->files.count && !runner->sporadic_file; i++) {
        const char *path = log->files.items[i].path;
        if (timing->reason || !written_is_changed(&log->files.items[i]))
            continue;
        if (kind & PASS_BASELINE) {
            note_sporadic_file(runner, path);
        } else {
            timing->reason =
                arena_format(arena, "it changes %s, which -O2 does not", path_shown(arena, path));
            timing->blames_file = true;
        }
    }
}

/* Sets the reason of `timing` if the output of `run` is wrong. */
static bool check_output(Arena *arena, Runner *runner, const WorkloadRun *run, unsigned kind,
                         RunTimes *timing, Error *error)
{
    if (runner->request->check) {
        if (!run_check(arena, runner, run, timing, error))
            return false;
    } else {
        const char *difference =
            output_difference(arena, expected_output(arena, runner, run->index),
                              own_file(arena, runner, "stdout"), &runner->tolerance, &(Map){0});
        if (difference)
            timing->reason = arena_format(arena, "standard output differs: %s", difference);
        compare_files(arena, runner, run->index, kind, timing);
    }
    find_unexpected_change(arena, runner, kind, timing);
    return true;
}

static double printed_time(Arena *arena, const Runner *runner)
{
    return output_sum_matches(own_file(arena, runner, "stdout"), runner->time_pattern) +
           output_sum_matches(own_file(arena, runner, "stderr"), runner->time_pattern);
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

/* ---- A pass. A workload may read what an earlier one wrote. ---- */

static bool end_pass(Runner *runner, Error *error)
{
    UndoLog *log = run_log(runner);
    double start = clock_seconds();
    if (!undo_restore(log, NULL, NULL, error))
        return false;
    undo_end(log);
    undo_forget(log, runner->known_files);
    runner->running += clock_seconds() - start;
    return true;
}

static WorkloadRun plan_run(const Runner *runner, size_t index, unsigned kind, double deadline)
{
    const RunnerWorkload *workload = &runner->workloads[index];
    bool is_watched = !(kind & PASS_TIMED) || runner->sporadic_file;
    RunMode mode = !is_watched && runner->clock == CLOCK_BY_CYCLES ? RUN_SLICED : RUN_PLAIN;
    double usual = fmax(workload->seconds, is_watched ? workload->watched_seconds : 0);
    double factor = kind & PASS_TRAINING ? training_factor : hang_factor;
    return (WorkloadRun){index, mode, is_watched, deadline, usual, factor};
}

bool runner_pass(Arena *arena, Runner *runner, unsigned kind, double deadline, RunTimes *timing,
                 Error *error)
{
    *timing = (RunTimes){.seconds = ARENA_NEW(arena, double, runner->count)};
    if (!undo_begin(run_log(runner), error))
        return false;
    for (size_t i = 0; i < runner->count && !timing->reason; i++) {
        WorkloadRun run = plan_run(runner, runner->first + i, kind, deadline);
        if (!run_once(arena, runner, &run, error))
            return false;
        timing->seconds[i] = kind & PASS_TIMED ? read_clock(arena, runner, &run.lap) : 1;
        timing->time += log(timing->seconds[i]) / (double)runner->count;
        timing->disturbed += run.lap.disturbed / (double)runner->count;
        ProcessResult outcome = run.lap.outcome;
        bool fails = outcome.timed_out || outcome.status != runner->workloads[run.index].status;
        if (fails)
            timing->reason = arena_format(arena, "it %s", runner->ending);
        else if (!isfinite(timing->time))
            timing->reason = "it prints no time above zero";
        else if (kind & PASS_CHECKED && !check_output(arena, runner, &run, kind, timing, error))
            return false;
        timing->state = fails ? TIMING_FAILED : timing->reason ? TIMING_DIFFERS : TIMING_TIMED;
    }
    timing->is_cut = timing->reason && clock_seconds() >= deadline;
    return end_pass(runner, error);
}

static const char **measuring_words(Arena *arena, const RunnerWorkload *workload, const char *cpu,
                                    const char *report)
{
    StringList words = flag_set_split(arena, "/proc/self/exe measure --no-inline --format json");
    const char *by_clock[] = {"--backend", "clock"};
    const char *simulated[] = {"--backend",
                               "simulated",
                               "--no-findings",
                               "--cpu",
                               cpu,
                               "--normal-status",
                               arena_format(arena, "%d", workload->status)};
    const char *rest[] = {"-o", report, "--", "sh", "-c", workload->script, NULL};
    strings_append(arena, &words,
                   cpu ? &(StringList){simulated, COUNT_OF(simulated)}
                       : &(StringList){by_clock, COUNT_OF(by_clock)});
    strings_append(arena, &words, &(StringList){rest, COUNT_OF(rest)});
    return words.items;
}

static SampledRun read_report(Arena *arena, const Runner *runner, const char *path)
{
    Bytes text;
    Error error;
    Result *result = ARENA_NEW(arena, Result, 1);
    if (!file_exists(path))
        return (SampledRun){NULL, arena_format(arena, "`measure` %s", runner->ending)};
    return file_read(arena, path, LARGEST_REPORT, &text, &error) &&
                   result_read(arena, path, text.bytes, result, &error)
               ? (SampledRun){result}
               : (SampledRun){NULL, arena_string(arena, error.message)};
}

bool runner_sample(Arena *arena, Runner *runner, const char *cpu, double deadline,
                   SampledRuns *runs, Error *error)
{
    const char *report = own_file(arena, runner, "samples.json");
    bool ok = undo_begin(run_log(runner), error);
    for (size_t i = 0; ok && i < runner->count; i++) {
        const RunnerWorkload *workload = &runner->workloads[i];
        WorkloadRun run = {i,
                           RUN_PLAIN,
                           false,
                           deadline,
                           cpu ? INFINITY : workload->seconds,
                           hang_factor,
                           measuring_words(arena, workload, cpu, report)};
        unlink(report);
        ok = run_once(arena, runner, &run, error);
        LIST_PUSH(arena, runs, read_report(arena, runner, report));
    }
    return ok && end_pass(runner, error);
}

/* ---- The baseline ---- */

/* A sampled run is watched only if every run must be. No hang limit is known yet. */
static WorkloadRun plan_baseline(size_t index, RunMode mode, double deadline)
{
    return (WorkloadRun){index, mode, mode != RUN_SAMPLED, deadline, INFINITY, hang_factor};
}

static bool run_baseline(Runner *runner, WorkloadRun *run, Error *error)
{
    RunnerWorkload *workload = &runner->workloads[run->index];
    if (!run_once(runner->arena, runner, run, error))
        return false;
    double *seconds = run->is_watched ? &workload->watched_seconds : &workload->seconds;
    *seconds = fmax(*seconds, run->lap.seconds);
    if (run->lap.outcome.timed_out && clock_seconds() >= run->deadline) {
        error_set(error, "at -O2, `%s` does not end within the budget", workload->script);
        return error_hint(error, "raise --budget, or choose a shorter workload");
    }
    return run->lap.outcome.status < CANNOT_RUN ||
           error_set(error, "at -O2, `%s` %s", workload->script, runner->ending);
}

static bool learn_workload(Runner *runner, size_t index, double deadline, Error *error)
{
    Arena *arena = runner->arena;
    RunnerWorkload *workload = &runner->workloads[index];
    const UndoLog *log = run_log(runner);
    const uint64_t *stamps = written_stamps(arena, log);
    size_t count = log->files.count;
    if (count > 0)
        nanosleep(&file_clock_tick, NULL);
    WorkloadRun run = plan_baseline(index, RUN_PLAIN, deadline);
    if (!run_baseline(runner, &run, error))
        return false;
    workload->status = run.lap.outcome.status;
    if (workload->status != 0)
        runner->note = arena_format(arena, "At -O2, `%s` %s. That was taken to be right.",
                                    workload->script, runner->ending);
    const char *expected = expected_output(arena, runner, index);
    RunTimes checked = {0}; /* only to see the files that the check writes */
    return file_copy(own_file(arena, runner, "stdout"), expected, error) &&
           written_learn(log, stamps, count, expected, &runner->request->outputs, &workload->files,
                         error) &&
           (!runner->request->check || run_check(arena, runner, &run, &checked, error));
}

/* The files of --output are saved beforehand, in case no watcher sees them being written. */
static bool learn_pass(Runner *runner, double deadline, Error *error)
{
    Arena *arena = runner->arena;
    UndoLog *log = run_log(runner);
    const StringList *named = &runner->request->outputs;
    bool ok = undo_begin(log, error);
    for (size_t i = 0; ok && i < named->count; i++) {
        const char *path = path_locate(arena, named->items[i], true);
        ok = !path || undo_save(log, path, error);
    }
    for (size_t i = 0; ok && i < runner->count; i++)
        ok = learn_workload(runner, i, deadline, error);
    for (size_t i = 0; ok && i < named->count; i++) {
        const char *path = file_resolve(arena, named->items[i]);
        const SavedFile *saved = path ? undo_find(log, path) : NULL;
        ok = (saved && written_is_changed(saved)) ||
             error_at(error, named->items[i], 0, "no workload writes this output");
    }
    runner->known_files = log->files.count;
    return ok && end_pass(runner, error);
}

static bool check_steady(Runner *runner, WorkloadRun *run, Error *error)
{
    const RunnerWorkload *workload = &runner->workloads[run->index];
    if (!run_baseline(runner, run, error))
        return false;
    if (run->lap.outcome.status != workload->status) {
        error_set(error, "at -O2, `%s` exits with status %d and then with %d", workload->script,
                  workload->status, run->lap.outcome.status);
        return !run->is_watched &&
               error_hint(error, "only the first runs were traced; if it cannot be, as with sudo, "
                                 "try --unwatched");
    }
    if (runner->time_pattern && !(printed_time(runner->arena, runner) > 0)) {
        error_set(error, "`%s` prints no time above zero that --time matches", workload->script);
        return error_hint(error, "its first group must match just a number, on either stream");
    }
    RunTimes timing = {0};
    if (!check_output(runner->arena, runner, run, PASS_BASELINE, &timing, error))
        return false;
    if (!timing.reason)
        return true;
    if (runner->request->check)
        return error_set(error, "even at -O2, %s", timing.reason);
    error_set(error, "the output of `%s` varies between two runs at -O2: %s", workload->script,
              timing.reason);
    return error_hint(error, "fix its seed, leave out such lines with --ignore REGEX, or judge it "
                             "with --check COMMAND");
}

static bool steady_pass(Runner *runner, RunMode mode, double deadline, bool *is_cpu_bound,
                        Error *error)
{
    bool ok = undo_begin(run_log(runner), error);
    for (size_t i = 0; ok && i < runner->count; i++) {
        WorkloadRun run = plan_baseline(i, mode, deadline);
        ok = check_steady(runner, &run, error);
        *is_cpu_bound = *is_cpu_bound && (mode != RUN_SAMPLED || run.lap.is_cpu_bound);
    }
    return ok && end_pass(runner, error);
}

/* A time of day in a file or in its name will then differ in the second run. */
static void wait_for_next_second(const Runner *runner, double deadline)
{
    bool writes = false;
    for (size_t i = 0; i < runner->count; i++)
        writes = writes || runner->workloads[i].files.count > 0;
    for (time_t first = time(NULL); writes && time(NULL) == first && clock_seconds() < deadline;)
        nanosleep(&file_clock_tick, NULL);
}

/* CPU time stands for a program's time only if it never waits and has one thread. A program that
 * must always be watched is sampled together with its watcher. */
bool runner_learn(Runner *runner, double deadline, Error *error)
{
    bool is_cpu_bound = !runner->request->by_wall_clock;
    if (!learn_pass(runner, deadline, error))
        return false;
    wait_for_next_second(runner, deadline);
    if (!steady_pass(runner, RUN_PLAIN, deadline, &is_cpu_bound, error) ||
        !steady_pass(runner, RUN_SAMPLED, deadline, &is_cpu_bound, error))
        return false;
    runner_select(runner, false);
    runner->clock = runner->time_pattern ? CLOCK_BY_PRINTED
                    : is_cpu_bound       ? CLOCK_BY_CYCLES
                                         : CLOCK_BY_WALL;
    return true;
}
