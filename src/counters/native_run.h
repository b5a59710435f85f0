/* Runs a program natively, while perf events watch it and all that it starts. */
#pragma once

#include "counters/children.h"
#include "counters/machine.h"
#include "profile/request.h"
#include "records/warning.h"

typedef struct {
    void *context;
    /* `program` has yet to call exec. */
    bool (*open)(void *context, pid_t program, CountedChildren *children, Error *error);
    /* Empties the rings, and returns how many samples have come so far. */
    uint64_t (*read)(void *context);
    void (*close)(void *context); /* only if `open` has succeeded */
} NativeWatcher;

typedef enum {
    COUNTING_DONE,
    COUNTING_NOT_SET_UP, /* so the program has not started, and may be run another way */
    COUNTING_FAILED,
} CountingEnd;

/* Sets `*end`, and adds warnings about the program's children, in `arena`. No process is left
 * behind, even if we are killed. */
CountingEnd native_run(Arena *arena, const char *const *arguments, const PerfCalls *calls,
                       NativeWatcher watcher, RunEnd *end, Warnings *warnings, Error *error);
