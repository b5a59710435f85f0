/* Holds back SIGINT, SIGTERM and SIGHUP, so that a run can be wound up first. Signals belong to
 * the whole process, so one thread uses this at a time. */
#pragma once

#include <stdbool.h>

enum { GRACE_SECONDS = 2 }; /* that the program then gets to end by itself */

typedef struct {
    int signal;         /* the first that came, or 0 */
    bool from_terminal; /* so our whole process group has had it */
    bool urgent;        /* a second has come, or SIGHUP: nobody wants a result */
} Interruption;

/* A signal that is ignored stays so. */
void signals_hold(void);
Interruption signals_received(void);
/* Puts back the earlier handling, and raises the signal if it is urgent. Returns it, or 0. */
int signals_release(void);
