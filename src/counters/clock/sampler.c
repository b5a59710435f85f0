/* Each CPU has one event, which the program's children inherit, and one ring. The samples only
 * share out the run's CPU time, which the kernel accounts exactly. */
#include "counters/clock/sampler.h"

#include "counters/clock/stacks.h"
#include "counters/group.h"
#include "counters/totals.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The period is in nanoseconds, and out of step with any round timer. The ring is the largest that
 * a user may lock for each CPU, and holds 15 ms of samples. */
enum { PERIOD = 499 * 1000, RING_BYTES = 512 << 10 };

typedef struct {
    int descriptor;
    struct perf_event_mmap_page *page; /* or MAP_FAILED */
} ClockRing;

struct ClockSampler {
    const CounterMachine *machine;
    Profile profile;
    SampledStacks stacks;
    CountedChildren *children;
    bool sees_kernel;
    int runs;
    uint64_t lost, in_kernel;
    double least_seconds, hertz; /* of the quickest run */
    double user_seconds, system_seconds;
    size_t ring_count;
    ClockRing rings[CPU_SETSIZE];
    RecordSpace space;
};

ClockSampler *clock_sampler_create(const CounterMachine *machine, const MeasureRequest *request)
{
    ClockSampler *sampler = heap_alloc(1, sizeof *sampler);
    sampler->machine = machine;
    sampler->profile.no_inline = request->no_inline;
    sampler->profile.inline_library = request->inline_library;
    sampler->stacks.profile = &sampler->profile;
    sampler->sees_kernel = true;
    sampler->least_seconds = INFINITY;
    return sampler;
}

void clock_sampler_destroy(ClockSampler *sampler)
{
    sampled_stacks_free(&sampler->stacks);
    profile_free(&sampler->profile);
    free(sampler);
}

static size_t mapped_size(void)
{
    return RING_BYTES + (size_t)sysconf(_SC_PAGESIZE);
}

static void close_rings(void *context)
{
    ClockSampler *sampler = context;
    while (sampler->ring_count > 0) {
        const ClockRing *ring = &sampler->rings[--sampler->ring_count];
        if (ring->page != MAP_FAILED)
            munmap(ring->page, mapped_size());
        close(ring->descriptor);
    }
    sampled_stacks_end_poll(&sampler->stacks);
}

static int open_event(ClockSampler *sampler, pid_t program, int cpu)
{
    struct perf_event_attr settings =
        counter_settings(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK,
                         (CounterTarget){program, cpu, .from_exec = true});
    settings.sample_period = PERIOD;
    settings.sample_type |= STACK_SAMPLE_TYPE;
    settings.sample_regs_user = STACK_SAMPLE_REGISTERS;
    settings.sample_stack_user = STACK_SAMPLE_BYTES;
    settings.mmap = settings.task = 1;
    settings.exclude_kernel = !sampler->sees_kernel;
    int descriptor = sampler->machine->calls->open(&settings, program, cpu, -1);
    if (descriptor >= 0 || errno != EACCES || !sampler->sees_kernel)
        return descriptor;
    sampler->sees_kernel = false;
    return open_event(sampler, program, cpu);
}

static bool refuse(ClockSampler *sampler, bool was_opened, Error *error)
{
    error_system(error, "", "sample by the clock");
    close_rings(sampler);
    if (was_opened)
        return error_hint(error,
                          "raise `ulimit -l`, stop other profilers, or use --backend simulated");
    if (sampler->machine->paranoia > 2)
        return error_hint(error, "run `sudo sysctl kernel.perf_event_paranoid=1`; it is %d now",
                          sampler->machine->paranoia);
    return error_hint(
        error, "a sandbox may refuse perf_event_open; give a container the capability PERFMON");
}

static bool open_rings(void *context, pid_t program, CountedChildren *children, Error *error)
{
    ClockSampler *sampler = context;
    sampler->children = children;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &sampler->machine->online))
            continue;
        ClockRing ring = {open_event(sampler, program, cpu)};
        if (ring.descriptor < 0)
            return refuse(sampler, false, error);
        ring.page =
            mmap(NULL, mapped_size(), PROT_READ | PROT_WRITE, MAP_SHARED, ring.descriptor, 0);
        sampler->rings[sampler->ring_count++] = ring;
        if (ring.page == MAP_FAILED)
            return refuse(sampler, true, error);
    }
    return true;
}

static uint64_t read_rings(void *context)
{
    ClockSampler *sampler = context;
    for (size_t i = 0; i < sampler->ring_count; i++)
        for (RingRecord record; ring_read(sampler->rings[i].page, &sampler->space, &record);) {
            if (record.type == PERF_RECORD_SAMPLE || record.type == PERF_RECORD_MMAP ||
                record.type == PERF_RECORD_FORK)
                sampled_stacks_add(&sampler->stacks, &record);
            if (record.type == PERF_RECORD_FORK && record.process != record.parent)
                children_add(sampler->children, (pid_t)record.process);
            sampler->in_kernel += record.type == PERF_RECORD_SAMPLE && record.address == 0;
            sampler->lost += record.lost;
        }
    sampled_stacks_end_poll(&sampler->stacks);
    return sampler->stacks.count;
}

bool clock_sampler_run(Arena *arena, ClockSampler *sampler, const char *const *arguments,
                       RunEnd *end, Warnings *warnings, Error *error)
{
    double hertz = host_measure_hertz();
    NativeWatcher watcher = {sampler, open_rings, read_rings, close_rings};
    if (native_run(arena, arguments, sampler->machine->calls, watcher, end, warnings, error) !=
        COUNTING_DONE)
        return false;
    sampler->user_seconds += end->user_seconds;
    sampler->system_seconds += end->system_seconds;
    double seconds = end->user_seconds + end->system_seconds;
    if (seconds < sampler->least_seconds && (sampler->runs == 0 || !end->interruption)) {
        sampler->least_seconds = seconds;
        sampler->hertz = fmax(hertz, host_measure_hertz());
    }
    sampler->runs++;
    return true;
}

/* A process that is over within a period is never sampled. */
static void review(Arena *arena, const ClockSampler *sampler, double cut, Warnings *warnings)
{
    uint64_t count = sampler->stacks.count;
    double seconds = sampler->user_seconds + (sampler->sees_kernel ? sampler->system_seconds : 0);
    double covered = (double)count * PERIOD * 1e-9 / seconds;
    if (count < LEAST_SAMPLES_FOR_FUNCTION && seconds < 2e-9 * PERIOD * LEAST_SAMPLES_FOR_FUNCTION)
        warnings_add(arena, warnings, WARNING_FEW_SAMPLES,
                     "The clock took only %" PRIu64
                     " samples, so its times by function are rough. Run "
                     "for longer, or use --repeat.",
                     count);
    else if (covered < 0.75 || sampler->lost > count / 20)
        warnings_add(
            arena, warnings, WARNING_LOST_SAMPLES,
            "The clock's samples cover only %.0f%% of the CPU time, as when processes are very "
            "brief or set-user-ID, or the machine is busy. Some functions are undercounted.",
            fmin(100 * covered, 95));
    if (!sampler->sees_kernel)
        warnings_add(
            arena, warnings, WARNING_KERNEL_UNSEEN,
            "The kernel's time is in the total alone. To see which functions cause it, run "
            "`sudo sysctl kernel.perf_event_paranoid=1`.");
    if (cut > 0.05)
        warnings_add(
            arena, warnings, WARNING_STACKS_CUT,
            "%.0f%% of the stacks could not be followed to their start, as when they are over %d "
            "KB deep. So the inclusive times of outer functions are too low.",
            100 * cut, STACK_SAMPLE_BYTES >> 10);
}

ClockProfile *clock_sampler_finish(Arena *arena, ClockSampler *sampler, Warnings *warnings)
{
    uint64_t count = sampler->stacks.count;
    double kernel =
        sampler->sees_kernel && count > 0
            ? (double)sampler->in_kernel / (double)count
            : sampler->system_seconds / fmax(sampler->user_seconds + sampler->system_seconds, 1e-9);
    ClockProfile *clock = ARENA_NEW(arena, ClockProfile, 1);
    *clock = (ClockProfile){"CPU clock",
                            arena_string(arena, sampler->machine->host.name),
                            sampler->least_seconds,
                            round(sampler->hertz),
                            kernel,
                            sampler->sees_kernel,
                            .samples = count,
                            .runs = sampler->runs};
    double cut = sampled_stacks_attribute(arena, &sampler->stacks,
                                          sampler->sees_kernel ? 1 : 1 - kernel, clock);
    review(arena, sampler, cut, warnings);
    return clock;
}
