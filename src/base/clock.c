#include "base/clock.h"

#include <time.h>

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The chain adds a register, since some cores fold small constants at rename. */
double clock_time_adds(int rounds)
{
    double start = clock_seconds();
#ifdef __x86_64__
    long sum = 1;
    for (int round = 0; round < rounds; round++)
        __asm__ volatile(".rept %c1\n add %0, %0\n .endr" : "+r"(sum) : "i"(ADDS_IN_ROUND));
#else
    (void)rounds;
#endif
    return clock_seconds() - start;
}
