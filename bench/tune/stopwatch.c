/* Counts a program's cycles by the clock, on a core whose other thread may belong to a stranger.
 *
 *   stopwatch              prints the probe's reading for an idle sibling, after watching a while
 *   stopwatch IDLE PROGRAM prints the program's cycles, the part of them that may have been
 *                          disturbed, and the part that was spent in the kernel
 *
 * A busy sibling slows a run of no-ops, but not a chain of dependent adds, which take a cycle each.
 * So the chain gives the clock's rate, and the two together tell whether the sibling is idle. The
 * program runs in short slices, and only while it is. Pin this to one CPU. */
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LENGTH = 200, ROUNDS = 200, TRIES = 3, CALM_PROBES = 5, WATCHED_PROBES = 400 * 1000 };

static const struct timespec slice = {.tv_nsec = 3000000};
static const double tolerance = 1.04;

typedef struct {
    double hertz, cycles_per_no_op;
} Reading;

static double seconds_on(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* The chain adds a register, since some cores fold small constants at rename. */
static Reading probe(void)
{
    double adds = INFINITY, no_ops = 0;
    for (int try = 0; try < TRIES; try++) {
        long sum = 1;
        double start = seconds_on(CLOCK_MONOTONIC);
        for (int round = 0; round < ROUNDS; round++)
            __asm__ volatile(".rept %c1\n add %0, %0\n .endr" : "+r"(sum) : "i"(LENGTH));
        double middle = seconds_on(CLOCK_MONOTONIC);
        for (int round = 0; round < 4 * ROUNDS; round++)
            __asm__ volatile(".rept %c0\n nop\n .endr" : : "i"(LENGTH));
        no_ops += (seconds_on(CLOCK_MONOTONIC) - middle) / 4 / TRIES;
        adds = fmin(adds, middle - start);
    }
    return (Reading){LENGTH * ROUNDS / adds, no_ops / adds};
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double idle_reading(void)
{
    static double readings[WATCHED_PROBES];
    for (int i = 0; i < WATCHED_PROBES; i++)
        readings[i] = probe().cycles_per_no_op;
    qsort(readings, WATCHED_PROBES, sizeof *readings, compare);
    return readings[WATCHED_PROBES / 200];
}

static pid_t start_stopped(char **arguments)
{
    pid_t child = fork();
    if (child == 0) {
        int null = open("/dev/null", O_RDWR);
        for (int stream = 0; stream < 3; stream++)
            dup2(null, stream);
        raise(SIGSTOP);
        execvp(arguments[0], arguments);
        _exit(127);
    }
    return child > 0 && waitpid(child, NULL, WUNTRACED) == child ? child : -1;
}

static int time_program(double idle, char **arguments)
{
    pid_t child = start_stopped(arguments);
    clockid_t clock;
    if (child < 0 || clock_getcpuclockid(child, &clock) != 0)
        return 1;
    double cycles = 0, disturbed = 0, seconds = seconds_on(clock);
    siginfo_t state = {.si_code = CLD_STOPPED};
    for (int calm = 0; state.si_code == CLD_STOPPED;) {
        if (calm < CALM_PROBES) {
            calm = probe().cycles_per_no_op < idle * tolerance ? calm + 1 : 0;
            continue;
        }
        kill(child, SIGCONT);
        nanosleep(&slice, NULL);
        kill(child, SIGSTOP);
        waitid(P_PID, child, &state, WSTOPPED | WEXITED | WNOWAIT);
        Reading after = probe();
        double now = seconds_on(clock), spent = (now - seconds) * after.hertz;
        seconds = now;
        cycles += spent;
        if (after.cycles_per_no_op >= idle * tolerance) {
            disturbed += spent;
            calm = 0;
        }
    }
    int status = 1;
    struct rusage usage = {0};
    wait4(child, &status, 0, &usage);
    double kernel = (double)usage.ru_stime.tv_sec + (double)usage.ru_stime.tv_usec * 1e-6;
    printf("%.0f %.4f %.4f\n", cycles, disturbed / cycles, kernel / seconds);
    return status != 0;
}

int main(int count, char **arguments)
{
    if (count > 2)
        return time_program(strtod(arguments[1], NULL), arguments + 2);
    return printf("%.5f\n", idle_reading()) < 0;
}
