/* usage: stopwatch FILE PROGRAM ARGS...
 *
 * Writes the program's cycles to FILE: its CPU time, the kernel's included, at the rate of a chain
 * of dependent adds, which take a cycle each. Pin this to one CPU. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for `environ` */
#endif
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double seconds_now(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* The chain adds a register, since some cores fold small constants at rename. */
static double cycles_per_second(void)
{
    enum { LENGTH = 200, ROUNDS = 1000, TRIES = 20 };
    double least = INFINITY;
    for (int try = 0; try < TRIES; try++) {
        long sum = 1;
        double start = seconds_now();
        for (int round = 0; round < ROUNDS; round++)
            __asm__ volatile(".rept %c1\n add %0, %0\n .endr" : "+r"(sum) : "i"(LENGTH));
        least = fmin(least, seconds_now() - start);
    }
    return LENGTH * ROUNDS / least;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

int main(int count, char **arguments)
{
    pid_t child;
    int status = 1;
    struct rusage usage = {0};
    double rate = cycles_per_second();
    if (count < 3 || posix_spawnp(&child, arguments[2], NULL, NULL, arguments + 2, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0)
        return 1;
    rate = fmax(rate, cycles_per_second());
    FILE *file = fopen(arguments[1], "w");
    if (!file)
        return 1;
    fprintf(file, "%.0f\n", rate * (seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime)));
    return fclose(file) != 0;
}
