/* Real CPU time by function, line and stack, from samples of a native run. It has no shares. All
 * parts live in the arena of whoever made it. */
#pragma once

#include "records/function_place.h"

#include <jansson.h>
#include <stdint.h>

/* Parts of the whole run's CPU time. */
typedef struct {
    double all, kernel; /* the second is included in the first */
} ClockWeight;

typedef struct {
    int line;
    ClockWeight weight;
} ClockLine;

typedef struct {
    FunctionPlace place;
    ClockWeight weight;
    double inclusive;      /* with all that it calls; NAN if unknown */
    LIST(ClockLine) lines; /* heaviest first */
} ClockFunction;

typedef struct {
    LIST(uint32_t) functions; /* indexes, outermost first */
    ClockWeight weight;
    bool is_cut; /* its outer callers are unknown */
} ClockStack;

typedef struct {
    const char *source; /* what took the samples, in words that follow "the" */
    const char *cpu;
    double seconds;     /* of CPU time, the kernel's included; NAN if unknown */
    double hertz;       /* NAN if unknown */
    double kernel;      /* the kernel's weight */
    bool places_kernel; /* the functions' weights include it */
    bool is_imported;
    uint64_t samples;
    int runs, exit_status;
    LIST(ClockFunction) functions; /* heaviest first */
    LIST(ClockStack) stacks;       /* likewise */
} ClockProfile;

typedef struct {
    double seconds; /* NAN if it had no samples */
    double error;   /* simulated over real, less 1; NAN with too few samples to tell */
    bool disagrees; /* by more than the model's usual error and the sampling explain */
} ClockComparison;

/* Compares simulated cycles with a function's time, or with that of the whole run if `place` is
 * NULL. A `line` of 0 or more stands for only that line of it. */
ClockComparison clock_profile_compare(const ClockProfile *clock, const FunctionPlace *place,
                                      int line, bool inclusive, uint64_t cycles,
                                      uint64_t kernel_cycles);
/* What is left of a function's weight beside its lines. */
ClockWeight clock_function_rest(const ClockFunction *function);
/* Sorts all its lists, and keeps the stacks' indexes right. */
void clock_profile_sort(ClockProfile *clock);

/* An object with `total`, `functions` and `stacks`. The caller releases it. */
json_t *clock_profile_to_json(const ClockProfile *clock);
/* Whether `object` is such a one. */
bool clock_profile_is_in(const json_t *object);
/* On failure `*fault` names the part that is missing or wrong. */
const ClockProfile *clock_profile_from_json(Arena *arena, json_t *object, const char **fault);
