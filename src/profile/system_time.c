#include "profile/system_time.h"

#include <math.h>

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
                     "not show which function costs most. `--backend clock` does.",
                     fmin(100 * time->weight, 99));
}
