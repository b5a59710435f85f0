/* Each distinct executable is a variant of the harness, and its outputs are checked in the first
 * round. All are started under one name, because a program may print its name, and the length of
 * that name moves its stack. */
#include "corpus/sweep_time.h"

#include "base/files/file.h"
#include "base/progress.h"
#include "timing/folder_outputs.h"
#include "timing/harness.h"
#include "timing/timed_command.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define EXPECTED_FOLDER "expected"
enum { MOST_ATTEMPTS = 4, EXTRA_ROUNDS = 2 };
static const double most_disturbed = 0.1; /* of a run's slices */
static const double most_unsteady = 0.03; /* between the even and the odd runs */
static const double unsafe_tolerance = 1e-3, slice_seconds = 0.004, hang_factor = 50;

typedef struct {
    const char *path;
    bool is_safe; /* some set without unsafe math gives it, so its output must match exactly */
} Executable;

typedef struct {
    CorpusJob *job;
    Sweep *sweep;
    LIST(Executable) executables; /* one for each of the sweep's binaries */
    StringList scripts;           /* one for each workload */
    FolderOutputs *expected;      /* one for each workload */
    const char *launcher;         /* the link that the scripts start */
    FolderSnapshot snapshot;      /* of the folder that they run in */
    TimedCommandOptions run_options;
    int round;
    Arena scratch;
} SweepTimer;

/* ---- Setting up ---- */

static void add_binary(SweepTimer *timer, const char *path, const char *hash)
{
    Arena *arena = timer->job->arena;
    LIST_PUSH(arena, &timer->executables, (Executable){path});
    LIST_PUSH(arena, &timer->sweep->binaries,
              (TimedBinary){hash, path ? TIMING_TIMED : TIMING_UNBUILT});
}

/* The control is a separate file, so that it gets its own pages of memory, as the others do. */
static bool add_baseline(SweepTimer *timer, const SweepBuild *baseline, Error *error)
{
    if (!baseline->path) {
        *error = baseline->error;
        return false;
    }
    const char *copy = job_path(timer->job, "control");
    add_binary(timer, baseline->path, baseline->hash);
    add_binary(timer, copy, baseline->hash);
    timer->executables.items[VARIANT_CONTROL].is_safe = true;
    return file_copy(baseline->path, copy, error);
}

static void add_sets(SweepTimer *timer, const StringList *sets, const SweepBuild *built)
{
    Sweep *sweep = timer->sweep;
    sweep->binary_of_set = ARENA_NEW(timer->job->arena, size_t, sets->count);
    for (size_t set = 0; set < sets->count; set++) {
        const char *hash = built[set].hash ? built[set].hash : "";
        size_t binary = 0;
        while (binary < sweep->binaries.count &&
               strcmp(sweep->binaries.items[binary].hash, hash) != 0)
            binary++;
        if (binary == sweep->binaries.count)
            add_binary(timer, built[set].path, hash);
        sweep->binary_of_set[set] = binary;
        timer->executables.items[binary].is_safe |=
            !(flag_set_needs(sets->items[set]) & NEEDS_UNSAFE_MATH);
    }
}

/* A kernel gets huge pages, or it would spend as long in page faults as in its loops. */
static bool set_up(SweepTimer *timer, Error *error)
{
    CorpusJob *job = timer->job;
    const Recipe *recipe = job->recipe;
    const char *name = "kernel";
    if (recipe->suite)
        LIST_PUSH(job->arena, &timer->scripts,
                  "GLIBC_TUNABLES=glibc.malloc.hugetlb=1 exec ../timed/kernel");
    for (size_t i = 0; i < recipe->timed.count; i++) {
        const Workload *workload = &recipe->timed.items[i];
        const char *path = workload_executable(job->arena, workload), *slash = strrchr(path, '/');
        name = slash ? slash + 1 : path;
        LIST_PUSH(job->arena, &timer->scripts,
                  arena_format(job->arena, "exec ../timed/%s%s", name,
                               workload->command + strcspn(workload->command, " \t<>")));
    }
    timer->launcher = arena_format(job->arena, "%s/timed/%s", job->folder, name);
    const char *folder = job_path(job, recipe->suite ? "suite" : "run");
    const char *leftover = arena_format(job->arena, "%s/.stdout", folder);
    unlink(leftover);
    return (recipe->suite ||
            (collect_build(job, LEVEL_O2, error) && collect_prepare(job, LEVEL_O2, error))) &&
           folder_create(job_path(job, "timed"), error) &&
           folder_create(job_path(job, EXPECTED_FOLDER), error) &&
           folder_snapshot_take(job->arena, folder, &timer->snapshot, error);
}

/* ---- One run ---- */

/* A failure of the baseline or of the control is an error. */
static bool run_workload(SweepTimer *timer, size_t variant, size_t workload, Lap *lap, Error *error)
{
    const char *arguments[] = {"sh", "-c", timer->scripts.items[workload], NULL};
    const char *environment[] = {"LC_ALL=C", NULL}, *folder = timer->snapshot.folder;
    arena_reset(&timer->scratch);
    Command command = {arguments, environment, folder,
                       .output = arena_format(&timer->scratch, "%s/.stdout", folder),
                       .seconds = timer->job->settings->seconds};
    unlink(timer->launcher);
    if (symlink(timer->executables.items[variant].path, timer->launcher) != 0)
        return error_system(error, timer->launcher, "create");
    if (!timed_command_run(&timer->run_options, command, lap, error))
        return false;
    if (lap->outcome.status == 0 || variant > VARIANT_CONTROL)
        return true;
    if (lap->outcome.timed_out)
        return error_set(error, "at " BASELINE_SET " it took more than %g s",
                         timed_command_limit(&timer->run_options, &command));
    return error_set(error, "at " BASELINE_SET " it failed with status %d", lap->outcome.status);
}

/* Deletes the files that a run created, even after an error, which it passes on. */
static bool clean_up(SweepTimer *timer, bool ok, Error *error)
{
    return folder_snapshot_clean(&timer->scratch, &timer->snapshot, ok ? error : &(Error){0}) && ok;
}

/* This run is not counted. It also sets the hang limit, and brings the inputs into memory. */
static bool learn_outputs(SweepTimer *timer, Error *error)
{
    Arena *arena = timer->job->arena;
    timer->expected = ARENA_NEW(arena, FolderOutputs, timer->scripts.count);
    double seconds = 0;
    for (size_t i = 0; i < timer->scripts.count; i++) {
        const char *prefix = job_path(timer->job, arena_format(arena, EXPECTED_FOLDER "/%zu", i));
        Lap lap = {0};
        bool ok = run_workload(timer, VARIANT_BASELINE, i, &lap, error) &&
                  folder_outputs_save(arena, &timer->snapshot, prefix, &timer->expected[i], error);
        if (!clean_up(timer, ok, error))
            return false;
        seconds += lap.outcome.cpu_seconds;
    }
    timer->run_options.baseline_seconds = seconds;
    return true;
}

static bool check_outputs(SweepTimer *timer, Attempt *attempt, Error *error)
{
    Tolerance tolerance = {timer->executables.items[attempt->variant].is_safe ? 0
                                                                              : unsafe_tolerance};
    const char *wrong;
    if (!folder_outputs_check(&timer->scratch, &timer->snapshot,
                              &timer->expected[attempt->workload], &tolerance, &wrong, error))
        return false;
    attempt->state = wrong ? TIMING_DIFFERS : TIMING_TIMED;
    if (!wrong || attempt->variant > VARIANT_CONTROL)
        return true;
    error_set(error, "what it writes to %s varies from run to run", file_name(wrong));
    return error_hint(error, "time only workloads that always write the same");
}

static bool run_attempt(void *context, Attempt *attempt, Error *error)
{
    SweepTimer *timer = context;
    progress_status("%s: round %d, binary %zu of %zu", timer->sweep->program, timer->round + 1,
                    attempt->variant + 1, timer->executables.count);
    Lap lap = {0};
    bool ok = run_workload(timer, attempt->variant, attempt->workload, &lap, error);
    attempt->times[attempt->workload] = (TimedRun){lap.outcome.cpu_seconds, lap.hertz};
    attempt->disturbed = lap.disturbed;
    if (lap.outcome.status != 0)
        attempt->state = TIMING_FAILED;
    else if (ok && timer->round == 0)
        ok = check_outputs(timer, attempt, error);
    return clean_up(timer, ok, error);
}

/* ---- The rounds ---- */

static TimedRun add_up(const TimedRun *times, size_t workloads)
{
    double seconds = 0, cycles = 0;
    for (size_t i = 0; i < workloads; i++) {
        seconds += times[i].seconds;
        cycles += times[i].seconds * times[i].hertz;
    }
    return (TimedRun){seconds, seconds > 0 ? cycles / seconds : 0};
}

static void copy_results(const Harness *harness, Sweep *sweep)
{
    sweep->repeated = harness->repeated;
    sweep->noisy = harness->noisy;
    for (size_t i = 0; i < sweep->binaries.count; i++) {
        const Variant *variant = &harness->variants[i];
        TimedBinary *binary = &sweep->binaries.items[i];
        *binary = (TimedBinary){binary->hash, variant->state};
        for (size_t round = 0; round < variant->rounds.count; round++)
            LIST_PUSH(harness->arena, &binary->runs,
                      add_up(variant->rounds.items[round], harness->options.workloads));
    }
}

static bool run_rounds(SweepTimer *timer, Harness *harness, int count, Error *error)
{
    for (int end = timer->round + count; timer->round < end; timer->round++)
        if (!harness_run_round(harness, error))
            return false;
    copy_results(harness, timer->sweep);
    return true;
}

static bool is_unsteady(const TimedBinary *binary)
{
    return binary->state == TIMING_TIMED &&
           fabs(log(binary_median(binary, RUNS_EVEN) / binary_median(binary, RUNS_ODD))) >
               most_unsteady;
}

/* No probe detects a noisy neighbour in L3, so binaries whose runs disagree get more rounds. */
static bool time_binaries(SweepTimer *timer, int rounds, Error *error)
{
    const TimedBinary *binaries = timer->sweep->binaries.items;
    size_t count = timer->sweep->binaries.count;
    Random random = {0};
    Harness harness = harness_create(timer->job->arena,
                                     (HarnessOptions){count, timer->scripts.count,
                                                      .runs_workloads_apart = true, MOST_ATTEMPTS,
                                                      most_disturbed, &random, run_attempt, timer});
    for (size_t i = 0; i < count; i++)
        harness.variants[i].state = binaries[i].state;
    if (!run_rounds(timer, &harness, rounds, error))
        return false;
    for (size_t i = VARIANT_CONTROL + 1; i < count; i++)
        harness.variants[i].sits_out = !is_unsteady(&binaries[i]);
    return run_rounds(timer, &harness, EXTRA_ROUNDS, error);
}

bool sweep_time(CorpusJob *job, const SweepSettings *settings, const StringList *sets,
                const SweepBuild *built, Sweep *sweep, Error *error)
{
    StopwatchOptions stopwatch = {slice_seconds, settings->patience, INFINITY};
    SweepTimer timer = {job, sweep, .run_options = {RUN_SLICED, INFINITY, hang_factor, stopwatch}};
    bool ok = add_baseline(&timer, built, error) && set_up(&timer, error);
    if (ok) {
        add_sets(&timer, sets, built);
        ok = learn_outputs(&timer, error) && time_binaries(&timer, settings->runs, error);
    }
    folder_remove(job_path(job, EXPECTED_FOLDER), &(Error){0});
    arena_free(&timer.scratch);
    return ok;
}
