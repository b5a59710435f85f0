/* Runs a program natively, below a process that ends all its descendants however we end. The
 * program is held at a gate before its exec, so that it can be given counters or be cancelled. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

typedef struct {
    int status;                          /* as in an Outcome */
    bool left_processes;                 /* some still ran, and were killed */
    double user_seconds, system_seconds; /* of all its processes */
} ReaperReport;

typedef struct {
    pid_t id, program;
    int link, gate;
    bool has_ended; /* the program's own process */
} Reaper;

/* The program will have our standard streams and our process group. After success the caller must
 * call reaper_finish. */
bool reaper_start(const char *const *arguments, Reaper *reaper, Error *error);
/* Lets the program through its gate. Fails, with errno set, if its exec does. */
bool reaper_release(Reaper *reaper);
/* Does not wait. */
bool reaper_program_has_ended(Reaper *reaper);
/* Kills what is left. A program that was not released never runs. */
ReaperReport reaper_finish(Reaper *reaper);
