/* Samples native runs by the kernel's CPU clock, which needs no hardware counters. */
#pragma once

#include "counters/native_run.h"
#include "records/clock_profile.h"

typedef struct ClockSampler ClockSampler;

/* `machine` outlives it. */
ClockSampler *clock_sampler_create(const CounterMachine *machine, const MeasureRequest *request);
void clock_sampler_destroy(ClockSampler *sampler);

/* Runs the program once more, and keeps its samples. The rest is as for native_run. */
bool clock_sampler_run(Arena *arena, ClockSampler *sampler, const char *const *arguments,
                       RunEnd *end, Warnings *warnings, Error *error);
/* The profile of all those runs, and the reasons to doubt it, in `arena`. Call it once. */
ClockProfile *clock_sampler_finish(Arena *arena, ClockSampler *sampler, Warnings *warnings);
