/* Prints what a pair's first run returns, and the least seconds that a run took. The argument is
 * the number of runs. */
#include "pair.h"

#include <stdio.h>
#include <time.h>

uint32_t draw(uint32_t bound)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((state >> 32) * bound >> 32);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int count, char **arguments)
{
    double first = 0, least = 1e9;
    prepare();
    for (long i = 0; count > 1 && i < strtol(arguments[1], NULL, 10); i++) {
        double start = now(), result = run(), seconds = now() - start;
        first = i == 0 ? result : first;
        least = seconds < least ? seconds : least;
    }
    printf("%.9g %.9f\n", first, least);
    return 0;
}
