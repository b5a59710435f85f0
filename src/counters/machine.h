/* What Linux says about this machine's counters, and the calls that reach them. Tests put a model
 * of the hardware in its place. */
#pragma once

#include "pipeline/host_cpu.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <sys/types.h>

/* Each fails as its system call does, with errno set. */
typedef struct {
    int (*open)(struct perf_event_attr *settings, pid_t task, int cpu, int leader);
    int (*control)(int descriptor, unsigned long request, uintptr_t argument);
    ssize_t (*read)(int descriptor, void *bytes, size_t size);
    int (*close)(int descriptor);
    struct perf_event_mmap_page *(*map)(int descriptor); /* a ring, or NULL */
    void (*unmap)(struct perf_event_mmap_page *page);
    int (*get_affinity)(pid_t task, size_t size, cpu_set_t *cpus);
    int (*set_affinity)(pid_t task, size_t size, const cpu_set_t *cpus);
    /* In a model, time passes only in run_loop and pause. */
    void (*run_loop)(Share share, uint64_t seed);
    void (*pause)(void); /* for a millisecond, or until a signal */
} PerfCalls;

extern const PerfCalls linux_perf_calls;

typedef struct {
    const PerfCalls *calls;
    Host host;
    bool has_pmu;      /* the kernel drives the CPU's counters */
    bool has_siblings; /* another hardware thread may share a core */
    int paranoia;      /* kernel.perf_event_paranoid */
    cpu_set_t online;
    cpu_set_t counted; /* the online ones, less a hybrid CPU's efficiency cores */
    cpu_set_t allowed; /* our affinity */
    cpu_set_t usable;  /* both counted and allowed */
    /* The cycles from one sample of an event to its next, at which the kernel will not throttle. */
    uint64_t sampling_interval;
    double tick; /* in seconds: the multiplexing interval, and the longest throttling */
} CounterMachine;

CounterMachine counter_machine_detect(void);
/* `root` is put before /sys and /proc. */
CounterMachine counter_machine_read(const PerfCalls *calls, Host host, const char *root);
/* Whether we are allowed on efficiency cores, where the events do not count. */
bool counter_machine_needs_pinning(const CounterMachine *machine);
