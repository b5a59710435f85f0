/* What happened to the processes of a traced run, as warnings. */
#pragma once

#include "records/warning.h"
#include "simulate/trace_reader.h"

#include <sys/types.h>

/* A process of a traced run, through all its execs. */
typedef struct {
    pid_t id;
    int lifeline;         /* our end of the socket whose closing kills the process */
    const char *program;  /* the last that it executed; NULL until the tracer names it */
    const char *untraced; /* a program that it went on to run untraced, or NULL */
    bool complete;        /* it was traced to its end */
    bool was_stopped;     /* it still ran when the run was over */
    int signal;           /* that ended it, if it could tell us; or 0 */
} TracedProcess;

/* Each adds to `warnings`, in `arena`. */
void incidents_of_stream(Arena *arena, Warnings *warnings, const TraceEnd *end);
/* How the program itself ended is reported elsewhere. */
void incidents_of_process(Arena *arena, Warnings *warnings, const TracedProcess *process,
                          bool is_child);
/* `usage` is the sum over all processes. */
void incidents_of_threads(Arena *arena, Warnings *warnings, const MessageUsage *usage);
