/* A busy sibling thread slows a run of no-ops, but not a chain of dependent adds, which take a
 * cycle each. So the chain gives the clock's rate, and the ratio of the two times tells whether the
 * sibling is idle. The ratio for an idle
 * sibling is learned as the lowest that has held for a while. */
#include "measure/stopwatch.h"

#include "base/progress.h"
#include "base/statistics.h"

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

enum { WINDOW = 31, FIRST_PROBES = 100 * WINDOW, CALM_PROBES = 3 };
static const struct timespec slice = {.tv_nsec = 4000000}, nap = {.tv_nsec = 20000000};
static const double tolerance = 1.04;

typedef struct {
    double ratio, hertz;
} Reading;

struct Stopwatch {
    double patience;
    cpu_set_t cpus; /* that we had before */
    int load;       /* /proc/loadavg, or -1 */
    double window[WINDOW];
    size_t probes;
    double hertz; /* at the last probe */
};

/* A property of the machine, so it outlives a stopwatch. */
static double idle_ratio = INFINITY;

#ifdef __x86_64__
/* The chain adds a register, since some cores fold small constants at rename. */
static Reading probe(void)
{
    enum { LENGTH = 200, ROUNDS = 150, TRIES = 3 };
    double adds = INFINITY, no_ops = 0;
    for (int try = 0; try < TRIES; try++) {
        long sum = 1;
        double start = clock_seconds();
        for (int round = 0; round < ROUNDS; round++)
            __asm__ volatile(".rept %c1\n add %0, %0\n .endr" : "+r"(sum) : "i"(LENGTH));
        double middle = clock_seconds();
        for (int round = 0; round < 4 * ROUNDS; round++)
            __asm__ volatile(".rept %c0\n nop\n .endr" : : "i"(LENGTH));
        no_ops += clock_seconds() - middle;
        adds = fmin(adds, middle - start);
    }
    return (Reading){no_ops / adds, LENGTH * ROUNDS / adds};
}
#else
static Reading probe(void)
{
    return (Reading){1, 0};
}
#endif

static bool sibling_is_idle(Stopwatch *stopwatch)
{
    Reading reading = probe();
    stopwatch->hertz = reading.hertz;
    stopwatch->window[stopwatch->probes++ % WINDOW] = reading.ratio;
    if (stopwatch->probes % WINDOW == 0)
        idle_ratio = fmin(idle_ratio, quantile(stopwatch->window, WINDOW, 0.5));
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

/* What passes at once is an interrupt or one of the kernel's chores, and not a stranger. */
static bool is_quiet(Stopwatch *stopwatch)
{
    for (int try = 0; try < CALM_PROBES; try++)
        if (sibling_is_idle(stopwatch) && runs_alone(stopwatch))
            return true;
    return false;
}

/* Takes the time that it waits from `*patience`. */
static bool wait_for_quiet(Stopwatch *stopwatch, double *patience)
{
    double deadline = clock_seconds() + *patience;
    int calm = 0;
    while (calm < CALM_PROBES && clock_seconds() < deadline) {
        bool alone = runs_alone(stopwatch);
        calm = alone && sibling_is_idle(stopwatch) ? calm + 1 : 0;
        if (!alone)
            nanosleep(&nap, NULL);
    }
    *patience = deadline - clock_seconds();
    return calm == CALM_PROBES;
}

Stopwatch *stopwatch_open(double patience)
{
    Stopwatch *stopwatch = heap_alloc(1, sizeof *stopwatch);
    stopwatch->patience = patience;
    stopwatch->load = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
    int cpu = sched_getcpu();
    if (cpu >= 0 && sched_getaffinity(0, sizeof stopwatch->cpus, &stopwatch->cpus) == 0) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        sched_setaffinity(0, sizeof one, &one);
    }
    for (int left = isinf(idle_ratio) ? FIRST_PROBES : 0; left > 0; left--)
        sibling_is_idle(stopwatch);
    return stopwatch;
}

void stopwatch_close(Stopwatch *stopwatch)
{
    sched_setaffinity(0, sizeof stopwatch->cpus, &stopwatch->cpus);
    if (stopwatch->load >= 0)
        close(stopwatch->load);
    free(stopwatch);
}

/* Returns whether `child` is still there, and so stopped. Without `end`, which Linux has offered
 * since 5.3, the last slice is waited out. */
static bool run_slice(pid_t child, struct pollfd end)
{
    kill(-child, SIGCONT);
    ppoll(&end, 1, &slice, NULL);
    kill(-child, SIGSTOP);
    siginfo_t state = {0};
    return waitid(P_PID, (id_t)child, &state, WSTOPPED | WEXITED | WNOWAIT) != 0 ||
           state.si_code == CLD_STOPPED;
}

bool stopwatch_run(Stopwatch *stopwatch, const Command *command, Lap *lap, Error *error)
{
    double patience = stopwatch->patience;
    bool quiet = wait_for_quiet(stopwatch, &patience), running = true;
    pid_t child;
    if (!process_start(command, &child, error))
        return false;
    struct pollfd end = {(int)syscall(SYS_pidfd_open, child, 0), POLLIN};
    double most = command->seconds > 0 ? command->seconds * 1e9 / (double)slice.tv_nsec : INFINITY;
    size_t slices = 0, disturbed = 0;
    double hertz = stopwatch->hertz;
    for (; running && (double)slices < most; slices++) {
        running = run_slice(child, end);
        bool quiet_after = is_quiet(stopwatch);
        hertz += stopwatch->hertz;
        disturbed += !quiet || !quiet_after;
        quiet = quiet_after || (running && wait_for_quiet(stopwatch, &patience));
    }
    if (end.fd >= 0)
        close(end.fd);
    *lap = (Lap){process_finish(child, running), (double)disturbed / (double)slices,
                 hertz / (double)(slices + 1)};
    return true;
}
