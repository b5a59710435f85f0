#include "profile/system_time.h"

#include <math.h>
#include <sys/mman.h>
#include <time.h>

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The best of a few tries, each too small for a huge page. */
double system_time_of_faults(uint64_t count)
{
    enum { TRIES = 5, PAGES = 256, PAGE_BYTES = 4096, SIZE = PAGES * PAGE_BYTES };
    double least = INFINITY;
    for (int try = 0; try < TRIES; try++) {
        char *pages = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED)
            return 0;
        double start = cpu_seconds();
        for (size_t i = 0; i < SIZE; i += PAGE_BYTES)
            ((volatile char *)pages)[i] = 1;
        least = fmin(least, cpu_seconds() - start);
        munmap(pages, SIZE);
    }
    return (double)count * least / PAGES;
}

const SystemTime *system_time_create(Arena *arena, double system_seconds, double user_seconds)
{
    if (system_seconds + user_seconds <= 0)
        return NULL;
    SystemTime *time = ARENA_NEW(arena, SystemTime, 1);
    *time = (SystemTime){fraction_as_stored(system_seconds),
                         fraction_as_stored(system_seconds / (system_seconds + user_seconds))};
    return time;
}

void system_time_review(Arena *arena, Result *result)
{
    const SystemTime *time = result->total->system_time;
    if (time && time->weight >= 0.5 && time->seconds >= SYSTEM_TIME_FLOOR)
        warnings_add(arena, &result->warnings, WARNING_SYSTEM_TIME,
                     "About %.0f%% of the CPU time went to the kernel, for system calls and page "
                     "faults. The figures cover only the rest, so they name no bottleneck, and do "
                     "not show which function costs most. `strace -c` counts the calls.",
                     fmin(100 * time->weight, 99));
}
