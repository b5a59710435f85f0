/* Saves what a trace needs beside its streams, and simulates a saved trace again. */
#pragma once

#include "pipeline/simulator.h"
#include "profile/profile.h"
#include "records/result.h"
#include "simulate/trace_file.h"

/* Saves the profile's objects from number `*saved` on, and moves that past them. */
void trace_save_objects(TraceWriter *writer, const Profile *profile, size_t *saved);
/* Completes the trace with what `run` says of itself. `host` and `host_table` are as in a Result.
 */
void trace_save_run(TraceWriter *writer, const Result *run, const char *host,
                    const char *host_table);

/* Adds the saved run's costs to `profile`. `*run` gets its command, host, files, warnings and
 * total, in `arena`, and no functions. Code from a file that has changed since counts for that
 * file, with a warning. */
bool trace_replay(Arena *arena, const char *path, const Cpu *cpu, Profile *profile, Result *run,
                  Error *error);
