/* A busy sibling thread slows a run of no-ops, but not a chain of dependent adds, which take a
 * cycle each. So the chain gives the clock rate, and the ratio of the two times shows whether the
 * sibling is idle. The ratio for an idle sibling is learned as the lowest that is seen often. */
#include "timing/stopwatch.h"

#include "base/clock.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_PROBES = 1500, QUIET_PROBES = 3, PROBES_BEFORE_MOVING = 20 };
static const struct timespec long_pause = {.tv_nsec = 20000000}, short_pause = {.tv_nsec = 20000};
static const double tolerance = 1.04;

typedef struct {
    double ratio, hertz;
} ProbeReading;

typedef struct {
    cpu_set_t cpus; /* that we could use before being pinned */
    int load;       /* /proc/loadavg, or -1 */
    double hertz;   /* at the last probe */
} Stopwatch;

/* A histogram of the ratio's logarithm. It is a property of the machine, so all runs share it. */
enum { BINS = 256, BAND = 3, USUAL_COUNT = 250, RAREST = 1000, PROBES_BETWEEN_UPDATES = 100 };
static const double least_ratio = 0.2, bin_width = 0.015;
static size_t seen[BINS], probes;
static double idle_ratio = INFINITY;
static int cpu; /* that we are pinned to, or were last */

#ifdef __x86_64__
static ProbeReading probe(void)
{
    enum { LENGTH = ADDS_IN_ROUND, ITERATIONS = 150, TRIES = 3 };
    double adds = INFINITY, no_ops = 0;
    for (int try = 0; try < TRIES; try++) {
        adds = fmin(adds, clock_time_adds(ITERATIONS));
        double start = clock_seconds();
        for (int i = 0; i < 4 * ITERATIONS; i++)
            __asm__ volatile(".rept %c0\n nop\n .endr" : : "i"(LENGTH));
        no_ops += clock_seconds() - start;
    }
    return (ProbeReading){no_ops / adds, LENGTH * ITERATIONS / adds};
}
#else
static ProbeReading probe(void)
{
    return (ProbeReading){1, 0};
}
#endif

/* If a freak low ratio became the standard, every run would wait for it in vain. So the ratio must
 * be common, and stay common. */
static double lowest_usual_ratio(void)
{
    for (size_t bin = 0; bin + BAND <= BINS; bin++) {
        double count = 0, places = 0;
        for (size_t i = bin; i < bin + BAND; i++) {
            count += (double)seen[i];
            places += (double)seen[i] * ((double)i + 0.5);
        }
        if (count >= fmax(USUAL_COUNT, (double)probes / RAREST))
            return least_ratio * exp(places / count * bin_width);
    }
    return INFINITY;
}

static bool sibling_is_idle(Stopwatch *stopwatch)
{
    ProbeReading reading = probe();
    stopwatch->hertz = reading.hertz;
    seen[(size_t)fmin(fmax(log(reading.ratio / least_ratio) / bin_width, 0), BINS - 1)]++;
    if (++probes % PROBES_BETWEEN_UPDATES == 0)
        idle_ratio = lowest_usual_ratio();
    return reading.ratio < idle_ratio * tolerance;
}

/* The fourth field of /proc/loadavg starts with the number of tasks that can run, ours included. */
static bool runs_alone(const Stopwatch *stopwatch)
{
    char text[128] = {0};
    if (pread(stopwatch->load, text, sizeof text - 1, 0) <= 0)
        return true;
    const char *field = text;
    for (int i = 0; i < 3 && field; i++)
        field = strchr(field + 1, ' ');
    return !field || strtol(field, NULL, 10) <= 1;
}

/* A disturbance that is gone at once is an interrupt or kernel work, not a noisy neighbour. A
 * shell's children share our CPU, and need a moment of it before they stop. */
static bool is_quiet(Stopwatch *stopwatch)
{
    for (int try = 0; try < QUIET_PROBES; try++) {
        if (!runs_alone(stopwatch))
            nanosleep(&short_pause, NULL);
        if (sibling_is_idle(stopwatch) && runs_alone(stopwatch))
            return true;
    }
    return false;
}

/* Moves us to the first CPU that we may use from `first` on, and `child` too unless it is 0. */
static void move_to(const Stopwatch *stopwatch, int first, pid_t child)
{
    cpu = first % CPU_SETSIZE;
    for (int step = 0; step < CPU_SETSIZE && !CPU_ISSET(cpu, &stopwatch->cpus); step++)
        cpu = (cpu + 1) % CPU_SETSIZE;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
    sched_setaffinity(child, sizeof one, &one);
}

/* Subtracts the time that it waits from `*patience`. If the sibling stays busy, it changes core. */
static bool wait_for_quiet(Stopwatch *stopwatch, pid_t child, double *patience)
{
    double deadline = clock_seconds() + *patience;
    int quiet_probes = 0;
    for (int tries = 1; quiet_probes < QUIET_PROBES && clock_seconds() < deadline; tries++) {
        bool alone = runs_alone(stopwatch);
        quiet_probes = alone && sibling_is_idle(stopwatch) ? quiet_probes + 1 : 0;
        if (!alone)
            nanosleep(tries < PROBES_BEFORE_MOVING ? &short_pause : &long_pause, NULL);
        else if (quiet_probes == 0 && tries % PROBES_BEFORE_MOVING == 0)
            move_to(stopwatch, cpu + 1, child);
    }
    *patience = deadline - clock_seconds();
    return quiet_probes == QUIET_PROBES;
}

static Stopwatch stopwatch_open(void)
{
    Stopwatch stopwatch = {.load = open("/proc/loadavg", O_RDONLY | O_CLOEXEC)};
    sched_getaffinity(0, sizeof stopwatch.cpus, &stopwatch.cpus);
    move_to(&stopwatch, cpu, 0);
    while (probes < FIRST_PROBES)
        sibling_is_idle(&stopwatch);
    return stopwatch;
}

static void stopwatch_close(const Stopwatch *stopwatch)
{
    sched_setaffinity(0, sizeof stopwatch->cpus, &stopwatch->cpus);
    if (stopwatch->load >= 0)
        close(stopwatch->load);
}

/* Returns whether `child` is still running. We do not wait for it to stop: inside vfork it cannot
 * stop until its own child goes on, and that has been stopped too. `end` is a pidfd. Before Linux
 * 5.3 there is none, and the last slice is waited out. */
static bool run_slice(pid_t child, struct pollfd end, double seconds)
{
    kill(-child, SIGCONT);
    ppoll(&end, 1, &(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
    kill(-child, SIGSTOP);
    siginfo_t state = {0};
    return waitid(P_PID, (id_t)child, &state, WEXITED | WNOWAIT | WNOHANG) == 0 && !state.si_pid;
}

static bool run_in_slices(Stopwatch *stopwatch, const StopwatchOptions *options,
                          const Command *command, Lap *lap, Error *error)
{
    double patience = fmin(options->patience, options->deadline - clock_seconds());
    bool quiet = is_quiet(stopwatch) || wait_for_quiet(stopwatch, 0, &patience), running = true;
    pid_t child;
    double start = clock_seconds(), seconds = 0;
    if (!process_start(command, &child, error))
        return false;
    struct pollfd end = {(int)syscall(SYS_pidfd_open, child, 0), POLLIN};
    double most = command->seconds > 0 ? command->seconds / options->slice : INFINITY;
    size_t slices = 0, disturbed = 0;
    double hertz = stopwatch->hertz;
    do {
        running = run_slice(child, end, options->slice);
        seconds += clock_seconds() - start;
        bool quiet_after = is_quiet(stopwatch);
        hertz += stopwatch->hertz;
        disturbed += !quiet || !quiet_after;
        patience = fmin(patience, options->deadline - clock_seconds());
        quiet = quiet_after || (running && wait_for_quiet(stopwatch, child, &patience));
        start = clock_seconds();
    } while ((double)++slices < most && running && start < options->deadline &&
             !process_output_exceeded(command));
    if (end.fd >= 0)
        close(end.fd);
    *lap = (Lap){process_finish(child, running), seconds, (double)disturbed / (double)slices,
                 hertz / (double)(slices + 1)};
    return true;
}

bool stopwatch_run(const StopwatchOptions *options, const Command *command, Lap *lap, Error *error)
{
    Stopwatch stopwatch = stopwatch_open();
    bool ok = run_in_slices(&stopwatch, options, command, lap, error);
    stopwatch_close(&stopwatch);
    return ok;
}
