/* The reasons to doubt a result. docs/measure.md lists those of a run, and docs/commands.md those
 * of a compile. */
#pragma once

#include "base/arena.h"

#include <jansson.h>
#include <stdbool.h>

/* Each kind, its key in JSON, and whether it makes the run unfit. An unfit run gets no confident
 * verdict, passes no gate and replaces no good saved run. The other kinds only inform.
 * "other" stands for a kind that a later version wrote. */
#define WARNING_KINDS(X)                                                                           \
    X(CRASH, "crash", true)                                                                        \
    X(EXIT_STATUS, "exit_status", true)                                                            \
    X(INTERRUPTED, "interrupted", true)                                                            \
    X(REPEATS_DIFFER, "repeats_differ", true)                                                      \
    X(CHILD_KILLED, "child_killed", true)                                                          \
    X(CHILD_RUNNING, "child_running", true)                                                        \
    X(THREADS, "threads", true)                                                                    \
    X(SYSTEM_TIME, "system_time", true)                                                            \
    X(FEW_SAMPLES, "few_samples", true)                                                            \
    X(MULTIPLEXING, "multiplexing", true)                                                          \
    X(THROTTLED, "throttled", true)                                                                \
    X(LOST_SAMPLES, "lost_samples", true)                                                          \
    X(EFFICIENCY_CORES, "efficiency_cores", true)                                                  \
    X(BUSY_SIBLING, "busy_sibling", true)                                                          \
    X(BLURRED, "blurred", false)                                                                   \
    X(COUNTERS_UNUSED, "counters_unused", false)                                                   \
    X(SYSTEM_CALL, "system_call", true)                                                            \
    X(INSTRUCTION, "instruction", true)                                                            \
    X(MEMORY, "memory", true)                                                                      \
    X(FLOATING_POINT, "floating_point", true)                                                      \
    X(SANITIZER, "sanitizer", true)                                                                \
    X(UNTRACED, "untraced", true)                                                                  \
    X(CALLS_LOST, "calls_lost", true)                                                              \
    X(CHANGED_FILE, "changed_file", false)                                                         \
    X(CLOCK_DIFFERS, "clock_differs", false)                                                       \
    X(NATIVE_RUN, "native_run", false)                                                             \
    X(KERNEL_UNSEEN, "kernel_unseen", false)                                                       \
    X(STACKS_CUT, "stacks_cut", false)                                                             \
    X(LONG_DOUBLE, "long_double", false)                                                           \
    X(CPU_FEATURES, "cpu_features", false)                                                         \
    X(OTHER_CPU, "other_cpu", false)                                                               \
    X(OTHER_COMPILER, "other_compiler", false)                                                     \
    X(DROPPED_ARGUMENTS, "dropped_arguments", false)                                               \
    X(NOT_COMPILED, "not_compiled", false)                                                         \
    X(OTHER, "other", true)

typedef enum {
#define X(name, key, is_unfit) WARNING_##name,
    WARNING_KINDS(X)
#undef X
} WarningKind;

typedef struct {
    WarningKind kind;
    const char *message; /* whole sentences: what happened, and then what to do */
} Warning;

typedef LIST(Warning) Warnings;

const char *warning_key(WarningKind kind);
WarningKind warning_parse(const char *key);
bool warning_is_unfit(WarningKind kind);
/* Whether `key` is among the kinds that the user gave with --accept. */
bool warning_is_accepted(const char *key, const StringList *accepted);

/* Does nothing if the same warning is there already. */
void warnings_add(Arena *arena, Warnings *warnings, WarningKind kind, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Adds what there is to say of a run that ended with `status`, as RunTotal has it. */
void warnings_add_ending(Arena *arena, Warnings *warnings, int status, bool was_interrupted);
/* The first of this kind, or NULL. */
const Warning *warnings_find(const Warnings *warnings, WarningKind kind);
/* The first that makes the run unfit, or NULL. */
const Warning *warnings_unfit(const Warnings *warnings);
/* One that says that a process did not get to its end, or NULL. */
const Warning *warnings_cut_short(const Warnings *warnings);
json_t *warnings_to_json(const Warnings *warnings);

/* As in "SIGSEGV (Segmentation fault)". NULL if no signal has this number. */
const char *warning_name_signal(Arena *arena, int number);
