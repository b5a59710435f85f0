/* A model of a CPU's counters and of Linux's rules for them, behind PerfCalls. There is one at a
 * time. A real program runs, but what is counted is a made-up one, whose two functions alternate
 * every 50 microseconds or so. */
#pragma once

#include "counters/machine.h"

/* Zero is the usual case. */
typedef struct {
    HostCore core;
    HostCore shown_core; /* what CPUID says, if that is another */
    bool is_virtual, has_smt, has_watchdog;
    bool is_hybrid;     /* CPUs 4 to 7 are efficiency cores */
    const char *online; /* NULL for "0-7" */
    unsigned affinity;  /* a bit for each CPU; 0 for all that are online */
    int paranoia;       /* above 2, every event is refused */
    int taken_counters; /* by another profiler */
    int stated_rate;    /* kernel.perf_event_max_sample_rate at the start */
    int true_rate;      /* if the kernel then lowers it */
    uint64_t filtered;  /* an event that a hypervisor accepts and does not count */
    uint64_t doubled;   /* one that counts twice as much */
    bool lacks_metrics; /* PERF_METRICS */
    bool lacks_interrupts;
    double sibling;    /* the part of the time in which the other hardware thread is busy */
    int spoiled_loops; /* so many of the first loops take five times as long */
    int failing_call;  /* this call on the program's behalf fails, counting from 1 */
    int milliseconds;  /* the made-up program's; 0 for 400 */
    double escapes;    /* its part on an efficiency core, whatever its affinity */
    bool overflows;    /* a tenth of the samples find the ring full */
} FakePmu;

/* The true shares of its functions, which are called "stalled" and "busy" and take equal time. */
extern const double fake_stalled[SHARE_COUNT], fake_busy[SHARE_COUNT];

/* Writes its /sys and /proc in the scratch folder, and reads the machine from there. */
CounterMachine fake_pmu_start(FakePmu pmu);
/* Descriptors and rings that are still open. */
int fake_pmu_leaks(void);
