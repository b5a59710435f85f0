/* Each round runs every distinct executable once, in a fresh order, and the first also checks their
 * outputs. All are started under one name, since a program may print its name, and the length of
 * that name moves its stack. */
#include "corpus/sweep_time.h"

#include "base/progress.h"
#include "base/random.h"
#include "timing/output_compare.h"
#include "timing/stopwatch.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { TRIES = 4, EXTRA_ROUNDS = 2 };
static const double most_disturbed = 0.1; /* of a run's slices */
static const double most_unsteady = 0.03; /* between the even and the odd runs */
static const double unsafe_tolerance = 1e-3, slice_seconds = 0.004;
static const double hang_seconds = 2, hang_factor = 50; /* against the baseline */

typedef struct {
    const char *path;
    bool is_safe; /* some set that promises the same results gives it */
} SweptBinary;

typedef struct {
    CorpusJob *job;
    Sweep *sweep;
    LIST(SweptBinary) entrants; /* as the sweep's binaries */
    StringList scripts;         /* one for each workload */
    const char *launcher;       /* the link that they start */
    FolderSnapshot inventory;
    OutputList expected;
    double limit; /* in seconds, for a workload */
    Stopwatch *stopwatch;
    Arena scratch;
} Race;

static void enter(Race *race, const char *path, const char *hash)
{
    Arena *arena = race->job->arena;
    LIST_PUSH(arena, &race->entrants, (SweptBinary){path});
    LIST_PUSH(arena, &race->sweep->binaries,
              (TimedBinary){hash, path ? TIMING_TIMED : TIMING_UNBUILT});
}

/* The control is a file of its own, so that it lies in other pages of memory, as its rivals do. */
static bool enter_baseline(Race *race, const Built *baseline, Error *error)
{
    if (!baseline->path) {
        *error = baseline->error;
        return false;
    }
    const char *copy = job_path(race->job, "control");
    enter(race, baseline->path, baseline->hash);
    enter(race, copy, baseline->hash);
    race->entrants.items[BINARY_CONTROL].is_safe = true;
    return file_copy(baseline->path, copy, error);
}

static void enter_sets(Race *race, const StringList *sets, const Built *built)
{
    Sweep *sweep = race->sweep;
    sweep->binary_of_set = ARENA_NEW(race->job->arena, size_t, sets->count);
    for (size_t set = 0; set < sets->count; set++) {
        const char *hash = built[set].hash ? built[set].hash : "";
        size_t binary = 0;
        while (binary < sweep->binaries.count &&
               strcmp(sweep->binaries.items[binary].hash, hash) != 0)
            binary++;
        if (binary == sweep->binaries.count)
            enter(race, built[set].path, hash);
        sweep->binary_of_set[set] = binary;
        race->entrants.items[binary].is_safe |=
            !(flag_set_needs(sets->items[set]) & NEEDS_UNSAFE_MATH);
    }
}

/* A kernel gets huge pages, or it would spend as long in page faults as in its loops. */
static bool set_up(Race *race, Error *error)
{
    CorpusJob *job = race->job;
    const Recipe *recipe = job->recipe;
    const char *name = "kernel";
    if (recipe->suite)
        LIST_PUSH(job->arena, &race->scripts,
                  "GLIBC_TUNABLES=glibc.malloc.hugetlb=1 exec ../timed/kernel");
    for (size_t i = 0; i < recipe->timed.count; i++) {
        const Workload *workload = &recipe->timed.items[i];
        const char *path = workload_executable(job->arena, workload), *slash = strrchr(path, '/');
        name = slash ? slash + 1 : path;
        LIST_PUSH(job->arena, &race->scripts,
                  arena_format(job->arena, "exec ../timed/%s%s", name,
                               workload->command + strcspn(workload->command, " \t<>")));
    }
    race->launcher = arena_format(job->arena, "%s/timed/%s", job->folder, name);
    const char *folder = job_path(job, recipe->suite ? "suite" : "run");
    const char *leftover = arena_format(job->arena, "%s/.stdout", folder);
    unlink(leftover);
    return (recipe->suite ||
            (collect_build(job, LEVEL_O2, error) && collect_prepare(job, LEVEL_O2, error))) &&
           folder_create(job_path(job, "timed"), error) &&
           folder_snapshot_take(job->arena, folder, &race->inventory, error);
}

/* Runs a workload until it is not disturbed, and appends what it wrote to `outputs`, if any. */
static bool run_workload(Race *race, const char *script, Arena *arena, OutputList *outputs,
                         Lap *lap, Error *error)
{
    const char *arguments[] = {"sh", "-c", script, NULL}, *environment[] = {"LC_ALL=C", NULL};
    Command command = {arguments, environment, race->inventory.folder,
                       .output = arena_format(arena, "%s/.stdout", race->inventory.folder),
                       .seconds = race->limit};
    for (int try = 1;; try++) {
        if (!stopwatch_run(race->stopwatch, &command, lap, error))
            return false;
        bool noisy = lap->disturbed > most_disturbed && lap->outcome.status == 0;
        bool again = noisy && try < TRIES;
        race->sweep->repeated += again;
        race->sweep->noisy += noisy && !again;
        if (!outputs_gather(arena, &race->inventory, again ? NULL : outputs, error))
            return false;
        if (!again)
            return true;
    }
}

static void drop(TimedBinary *binary, TimingState state)
{
    binary->state = state;
    binary->runs.count = 0;
}

static bool run_binary(Race *race, size_t index, Arena *arena, OutputList *outputs, Error *error)
{
    TimedBinary *binary = &race->sweep->binaries.items[index];
    unlink(race->launcher);
    if (symlink(race->entrants.items[index].path, race->launcher) != 0)
        return error_system(error, race->launcher, "create");
    double seconds = 0, cycles = 0;
    for (size_t i = 0; i < race->scripts.count; i++) {
        Lap lap;
        if (!run_workload(race, race->scripts.items[i], arena, outputs, &lap, error))
            return false;
        if (lap.outcome.status != 0) {
            drop(binary, TIMING_FAILED);
            if (index > BINARY_CONTROL)
                return true;
            if (lap.outcome.timed_out)
                return error_set(error, "at " BASELINE_SET " it took more than %g s", race->limit);
            return error_set(error, "at " BASELINE_SET " it failed with status %d",
                             lap.outcome.status);
        }
        seconds += lap.outcome.cpu_seconds;
        cycles += lap.outcome.cpu_seconds * lap.hertz;
    }
    LIST_PUSH(race->job->arena, &binary->runs,
              (TimedRun){seconds, seconds > 0 ? cycles / seconds : 0});
    return true;
}

/* A run that is not counted, which also brings the inputs into memory. */
static bool learn_outputs(Race *race, Error *error)
{
    TimedBinary *baseline = &race->sweep->binaries.items[BINARY_BASELINE];
    if (!run_binary(race, BINARY_BASELINE, race->job->arena, &race->expected, error))
        return false;
    race->limit = fmin(race->limit, hang_seconds + hang_factor * baseline->runs.items[0].seconds);
    baseline->runs.count = 0;
    return true;
}

static bool run_and_check(Race *race, size_t index, Error *error)
{
    TimedBinary *binary = &race->sweep->binaries.items[index];
    OutputList found = {0};
    if (!run_binary(race, index, &race->scratch, &found, error))
        return false;
    double tolerance = race->entrants.items[index].is_safe ? 0 : unsafe_tolerance;
    const char *path = outputs_differ(&race->expected, &found, tolerance);
    if (!path || binary->state != TIMING_TIMED)
        return true;
    drop(binary, TIMING_DIFFERS);
    if (index > BINARY_CONTROL)
        return true;
    error_set(error, "what it writes to %s varies from run to run", strrchr(path, '/') + 1);
    return error_hint(error, "time only workloads that always write the same");
}

/* Of the binaries in `order`, which it shuffles. */
static bool run_round(Race *race, size_t *order, size_t count, int round, Error *error)
{
    Random random = random_stream(0, (uint64_t)round);
    random_shuffle(&random, order, count);
    for (size_t i = 0; i < count; i++) {
        progress_status("%s: round %d, run %zu of %zu", race->sweep->program, round + 1, i + 1,
                        count);
        arena_reset(&race->scratch);
        if (race->sweep->binaries.items[order[i]].state == TIMING_TIMED &&
            !(round == 0 ? run_and_check(race, order[i], error)
                         : run_binary(race, order[i], &race->scratch, NULL, error)))
            return false;
    }
    return true;
}

static bool is_unsteady(const TimedBinary *binary)
{
    return binary->state == TIMING_TIMED &&
           fabs(log(binary_median(binary, RUNS_EVEN) / binary_median(binary, RUNS_ODD))) >
               most_unsteady;
}

/* No probe sees a stranger in the shared cache, so binaries whose runs disagree get more. */
static bool run_rounds(Race *race, int rounds, Error *error)
{
    size_t all = race->entrants.count, count = all;
    size_t *order = ARENA_NEW(race->job->arena, size_t, all);
    for (size_t i = 0; i < all; i++)
        order[i] = i;
    for (int round = 0; round < rounds + EXTRA_ROUNDS; round++) {
        if (round == rounds) {
            count = 0;
            for (size_t i = 0; i < all; i++)
                if (i <= BINARY_CONTROL || is_unsteady(&race->sweep->binaries.items[i]))
                    order[count++] = i;
        }
        if (!run_round(race, order, count, round, error))
            return false;
    }
    return true;
}

bool sweep_time(CorpusJob *job, const SweepSettings *settings, const StringList *sets,
                const Built *built, Sweep *sweep, Error *error)
{
    Race race = {job, sweep, .limit = job->settings->seconds};
    bool ok = enter_baseline(&race, built, error) && set_up(&race, error);
    if (ok) {
        enter_sets(&race, sets, built);
        race.stopwatch = stopwatch_open(settings->patience, slice_seconds);
        ok = learn_outputs(&race, error) && run_rounds(&race, settings->runs, error);
        stopwatch_close(race.stopwatch);
    }
    arena_free(&race.scratch);
    return ok;
}
