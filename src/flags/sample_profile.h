/* A traced run's counts as a sample profile, which steers Clang with no instrumented build.
 * A count is known by its function's name and its distance from that function's first line. So the
 * profile may come from a build with any compiler and flags, and outlasts edits to other functions.
 */
#pragma once

#include "base/buffer.h"
#include "records/result.h"

typedef struct {
    const char *name;
    int64_t count;
} CallTarget;

typedef struct {
    int64_t count; /* 0 if no code of the line ran */
    LIST(CallTarget) targets;
} ProfiledLine;

typedef struct ProfiledFunction ProfiledFunction;
typedef LIST(ProfiledFunction *) ProfiledFunctions;

/* A function, or one inlined copy of it. */
struct ProfiledFunction {
    const char *name;
    size_t call_offset; /* of a copy, among the lines around it */
    int64_t entries;
    LIST(ProfiledLine) lines; /* by their offset */
    ProfiledFunctions inlined;
};

/* Those of `objects` with C names and with source, in `arena`. The run must have its assembly. */
ProfiledFunctions sample_profile_gather(Arena *arena, const Result *run, const StringList *objects);

/* LLVM's text format, for -fprofile-sample-use. */
void sample_profile_put(Buffer *out, const ProfiledFunctions *functions);
