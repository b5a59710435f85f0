/* Running another program to its end, with a time limit. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <sys/types.h>

typedef struct {
    const char *const *arguments;   /* ends with NULL; the first is looked up on PATH */
    const char *const *environment; /* "NAME=value" settings over ours, ending with NULL; or NULL */
    const char *folder;             /* where it runs; NULL for here */
    const char *input;              /* a file for standard input; NULL for none */
    const char *output;             /* a file that standard output is appended to; NULL for none */
    const char *errors;             /* the same for standard error */
    double seconds;                 /* the time limit; 0 for none */
    off_t output_limit; /* in bytes. With a time limit, a larger file counts as passing that. */
} Command;

typedef struct {
    int status; /* the exit status, or 128 plus the signal that ended it */
    bool timed_out;
    double cpu_seconds; /* user and system, with those of the children that it waited for */
} ProcessResult;

/* Runs `command` in a process group of its own, and ends whatever is left of that group
 * afterwards, or when SIGINT, SIGTERM or SIGHUP ends us. Fails only if it cannot be started.
 * Relative file names are taken from our folder. Threads may run commands side by side. */
bool process_run(const Command *command, ProcessResult *outcome, Error *error);

/* The two halves of process_run, for a caller that does its own waiting and keeps its own time
 * limit. It must leave the reaping of `*child`, which leads the group, to process_finish. */
bool process_start(const Command *command, pid_t *child, Error *error);
ProcessResult process_finish(pid_t child, bool timed_out);
/* Whether its output or its errors have passed its `output_limit`, unless that is 0. */
bool process_output_exceeded(const Command *command);

/* Starts a process, out of reach of Ctrl-C, that calls `cleanup` once `*lifeline` is closed. So
 * that happens however we end. On failure `*cleaner` is -1 if the lifeline is open, and else
 * unchanged.
 */
bool process_start_cleaner(void (*cleanup)(const void *context), const void *context,
                           pid_t *cleaner, int *lifeline, Error *error);

/* From now on, the running groups are ended even if we are killed outright, and the orphans of our
 * descendants come to us. After those groups, a janitor does `cleanup`; SIGINT, SIGTERM and SIGHUP
 * wait for that. Call it once, with no other thread at work and no command running. */
bool process_guard(void (*cleanup)(const void *context), const void *context, Error *error);
/* After process_guard, ends the processes that left their command's group. No command may be
 * running. */
void process_end_orphans(void);
/* Kills and reaps every child of this thread, and in a subreaper all that is below them. */
void process_end_children(void);
/* What to write to standard error if a signal ends us once a command has run. `text` is copied. */
void process_set_signal_message(const char *text);

/* Our environment with `settings` ("NAME=value", ending with NULL; or NULL) laid over it. */
char **process_environment(Arena *arena, const char *const *settings);
/* Calls waitpid with `flags`, and tells whether `child` has ended. If so, sets `*status` as in an
 * Outcome. */
bool process_reap(pid_t child, int flags, int *status);

/* The first executable file of that name on PATH, or NULL. */
const char *process_find(Arena *arena, const char *name);
