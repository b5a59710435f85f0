/* Runs a program under the tracer, and gathers the streams of all its processes. */
#pragma once

#include "base/error.h"
#include "pipeline/simulator.h"
#include "profile/profile.h"
#include "profile/request.h"
#include "records/result.h"

/* Adds the run's costs to `profile`, as far as it got, and what happened in it to `warnings`, in
 * `arena`. It leaves the times in `end` at 0. Processes that outlive the program
 * are followed for a while, and then killed. A second interruption, or SIGHUP, kills all of them
 * and then us. One thread may trace at a time. */
bool trace_server_run(Arena *arena, const MeasureRequest *request, const Cpu *cpu, Profile *profile,
                      RunEnd *end, Warnings *warnings, Error *error);
