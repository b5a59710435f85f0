/* Prints all that a program might seed a hash with, or else waits in each way that has a deadline. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

static void print_seeds(void)
{
    unsigned long drawn = 0, from_device = 0;
    struct timeval day;
    struct timespec now;
    if (getrandom(&drawn, sizeof drawn, 0) < 0 ||
        read(open("/dev/urandom", O_RDONLY), &from_device, sizeof from_device) < 0)
        exit(1);
    gettimeofday(&day, NULL);
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("%lx %lx %lx %ld %ld %ld %ld %llx %p %s\n", drawn, from_device,
           *(unsigned long *)getauxval(AT_RANDOM), (long)time(NULL), (long)day.tv_usec, now.tv_nsec,
           (long)clock(), __rdtsc(), (void *)&now, getenv("COLOUR") ? getenv("COLOUR") : "none");
    fflush(stdout);
}

static struct timespec soon(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    time.tv_nsec += 300000000;
    return (struct timespec){time.tv_sec + time.tv_nsec / 1000000000, time.tv_nsec % 1000000000};
}

static int has_passed(clockid_t clock, struct timespec deadline)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (now.tv_sec - deadline.tv_sec) * 1000000000 + now.tv_nsec - deadline.tv_nsec >= 0;
}

int main(int count, char **arguments)
{
    (void)arguments;
    if (count == 1) {
        if (fork() > 0)
            wait(NULL);
        print_seeds();
        return 0;
    }
    struct timespec deadline = soon(CLOCK_MONOTONIC);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
    int has_slept = has_passed(CLOCK_MONOTONIC, deadline);
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    deadline = soon(CLOCK_REALTIME);
    pthread_mutex_lock(&lock);
    pthread_cond_timedwait(&never, &lock, &deadline);
    printf("%d %d\n", has_slept, has_passed(CLOCK_REALTIME, deadline));
}
