/* Defers SIGINT, SIGTERM and SIGHUP, so that a run can be ended in order first. Signals belong to
 * the whole process, so one thread uses this at a time. */
#pragma once

#include <stdbool.h>

enum { GRACE_SECONDS = 2 }; /* for the program to end by itself after a signal */

typedef struct {
    int signal;         /* the first that came, or 0 */
    bool from_terminal; /* so our whole process group has had it */
    bool urgent;        /* a second signal or SIGHUP has come, so no result is wanted */
} Interruption;

/* A signal that is ignored stays so. */
void signals_hold(void);
Interruption signals_received(void);
/* Restores the earlier handlers, and raises the signal if it is urgent. Returns it, or 0. */
int signals_release(void);
