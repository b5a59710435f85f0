#include "counters/machine.h"

#include "base/files/file.h"
#include "counters/test_loops.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int open_event(struct perf_event_attr *settings, pid_t task, int cpu, int leader)
{
    return (int)syscall(SYS_perf_event_open, settings, task, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

static int control_event(int descriptor, unsigned long request, uintptr_t argument)
{
    return ioctl(descriptor, request, argument);
}

/* A ring holds a tenth of a second at the fastest. Three fit in the 516 KB that a user may lock for
 * each online CPU. */
static size_t mapped_size(void)
{
    return (128 << 10) + (size_t)sysconf(_SC_PAGESIZE);
}

static struct perf_event_mmap_page *map_ring(int descriptor)
{
    void *page = mmap(NULL, mapped_size(), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return page == MAP_FAILED ? NULL : page;
}

static void unmap_ring(struct perf_event_mmap_page *page)
{
    munmap(page, mapped_size());
}

static void pause_briefly(void)
{
    poll(NULL, 0, 1);
}

const PerfCalls linux_perf_calls = {
    open_event,
    control_event,
    read,
    close,
    map_ring,
    unmap_ring,
    sched_getaffinity,
    sched_setaffinity,
    counter_test_loop_run,
    pause_briefly,
};

/* NULL if there is no such file. */
static const char *read_setting(Arena *arena, const char *root, const char *path)
{
    Bytes text;
    Error absence;
    return file_read(arena, arena_format(arena, "%s%s", root, path), 1 << 16, &text, &absence)
               ? text.bytes
               : NULL;
}

static long read_number(Arena *arena, const char *root, const char *path, long otherwise)
{
    const char *text = read_setting(arena, root, path);
    return text ? strtol(text, NULL, 10) : otherwise;
}

/* As in "0-3,8". */
static cpu_set_t parse_cpus(const char *list)
{
    cpu_set_t cpus = {0};
    while (list && *list >= '0' && *list <= '9') {
        char *end;
        long first = strtol(list, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        for (long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, &cpus);
        list = end + (*end == ',');
    }
    return cpus;
}

/* Linux lowers its limit by itself when interrupts are slow, and applies it tick by tick, so the
 * fastest clock gets a quarter of it. An interrupt costs a guest more. */
static uint64_t choose_sampling_interval(long most_samples_per_second, bool is_virtual)
{
    const double fastest_clock = 6e9, usual = is_virtual ? 2e6 : 1e6;
    return (uint64_t)fmax(usual, 4 * fastest_clock / fmax((double)most_samples_per_second, 1));
}

CounterMachine counter_machine_read(const PerfCalls *calls, Host host, const char *root)
{
    Arena arena = {0};
    const char *cores = read_setting(&arena, root, "/sys/bus/event_source/devices/cpu_core/cpus");
    long rate = read_number(&arena, root, "/proc/sys/kernel/perf_event_max_sample_rate", 100000);
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    CounterMachine machine = {
        calls,
        host,
        .has_pmu = cores || read_setting(&arena, root, "/sys/bus/event_source/devices/cpu/type"),
        /* A guest is not always told of SMT. */
        .has_siblings =
            host.is_virtual || read_number(&arena, root, "/sys/devices/system/cpu/smt/active", 1),
        .paranoia = (int)read_number(&arena, root, "/proc/sys/kernel/perf_event_paranoid", 0),
        .online = parse_cpus(read_setting(&arena, root, "/sys/devices/system/cpu/online")),
        .sampling_interval = choose_sampling_interval(rate, host.is_virtual),
        .tick = (double)tick.tv_nsec * 1e-9,
    };
    /* A container may show a list of its own, or none. */
    calls->get_affinity(0, sizeof machine.allowed, &machine.allowed);
    CPU_OR(&machine.online, &machine.online, &machine.allowed);
    machine.counted = cores ? parse_cpus(cores) : machine.online;
    CPU_AND(&machine.counted, &machine.counted, &machine.online);
    CPU_AND(&machine.usable, &machine.counted, &machine.allowed);
    arena_free(&arena);
    return machine;
}

CounterMachine counter_machine_detect(void)
{
    return counter_machine_read(&linux_perf_calls, host_detect(), "");
}

bool counter_machine_needs_pinning(const CounterMachine *machine)
{
    return !CPU_EQUAL(&machine->usable, &machine->allowed);
}
