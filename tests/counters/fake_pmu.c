/* The meaning of each code is written down here a second time, from Intel's and AMD's lists. */
#include "counters/fake_pmu.h"

#include "base/random.h"
#include "counters/ring.h"
#include "counters/test_loops.h"
#include "support/support.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

const double fake_stalled[SHARE_COUNT] = {0.10, 0.05, 0.05, 0.80};
const double fake_busy[SHARE_COUNT] = {0.60, 0.15, 0.20, 0.05};

enum { CPUS = 8, FIRST_EFFICIENT = 4, MOST_EVENTS = 128, RING_BYTES = 1 << 20, PAGE = 4096 };
enum { STEP_NANOSECONDS = 50000, STEP_CYCLES = 200000, TICKS = 250, STEPS_IN_TICK = 80 };

typedef struct {
    bool is_open, is_enabled, is_throttled;
    struct perf_event_attr settings;
    pid_t task;
    int cpu, leader, output, turn, interrupts;
    double count, unsampled;
    uint64_t enabled, running;
    struct perf_event_mmap_page *page;
} FakeEvent;

typedef struct {
    double cycles, instructions;
    const double *shares;
    uint64_t address;
} Stretch;

static struct {
    FakePmu pmu;
    cpu_set_t online, own_cpus, program_cpus;
    FakeEvent events[MOST_EVENTS];
    int turns, rings, program_calls, loops, samples;
    pid_t program;
    bool has_played;
    uint64_t time;
} fake;

#define EACH_EVENT(event)                                                                          \
    for (FakeEvent * (event) = fake.events; (event) < fake.events + MOST_EVENTS; (event)++)        \
        if ((event)->is_open)

static int number_of(const FakeEvent *event)
{
    return (int)(event - fake.events);
}

static bool is_zen(void)
{
    return fake.pmu.core == HOST_ZEN_4 || fake.pmu.core == HOST_ZEN_5;
}

static bool is_efficient(int cpu)
{
    return fake.pmu.is_hybrid && cpu >= FIRST_EFFICIENT;
}

static bool is_metric(uint64_t config)
{
    return !is_zen() && config >= 0x8000 && config <= 0x8300;
}

static int width(void)
{
    static const int widths[] = {
        [HOST_SKYLAKE] = 4,      [HOST_SUNNY_COVE] = 5, [HOST_GOLDEN_COVE] = 6,
        [HOST_REDWOOD_COVE] = 6, [HOST_LION_COVE] = 8,  [HOST_COYOTE_COVE] = 8,
        [HOST_ZEN_4] = 6,        [HOST_ZEN_5] = 8};
    return widths[fake.pmu.core];
}

/* ---- What each event counts ---- */

static double true_count(uint64_t config, Stretch stretch)
{
    HostCore core = fake.pmu.core;
    double slots = width() * stretch.cycles * (1 - fake.pmu.sibling / 2);
    double retiring = slots * stretch.shares[SHARE_RETIRING];
    double front = slots * stretch.shares[SHARE_FRONT_END];
    double bad = slots * stretch.shares[SHARE_BAD_SPECULATION];
    double back = slots * stretch.shares[SHARE_BACK_END];
    bool zen = is_zen(), intel = !zen, sunny = core == HOST_SUNNY_COVE,
         early = sunny || core == HOST_SKYLAKE;
    bool golden = core == HOST_GOLDEN_COVE || core == HOST_REDWOOD_COVE;
    bool later = intel && core != HOST_SKYLAKE;
    double dropped = sunny || golden ? bad / 5 : 0, cleared = sunny ? bad / 10 : 0;
    const struct {
        bool exists;
        uint64_t config;
        double count;
    } events[] = {
        {true, 0x00c0, stretch.instructions},
        {zen, 0x0076, stretch.cycles},
        {zen, 0x00c1, retiring},
        {zen, 0x07aa, retiring + bad},
        {zen, 0x1000001a0, front},
        {zen, 0x100001ea0, back},
        {intel, 0x003c, stretch.cycles},
        {intel, 0x013c, stretch.cycles / 100},
        {intel, 0x023c, stretch.cycles / 100 * (1 - fake.pmu.sibling)},
        {intel, 0x019c, front + dropped},
        {intel, 0x02c2, retiring},
        {early, 0x010e, retiring + 0.7 * bad},
        {early, 0x010d, 0.3 * bad / width()},
        {sunny, 0x100d, dropped},
        {sunny, 0x104010d, cleared / 5},
        {golden, 0x10ad, dropped},
        {golden || core == HOST_LION_COVE, 0x04a4, bad - dropped},
        {later, 0x01a4, slots},
        {later, 0x02a4, back - cleared},
        {later, 0x0400, slots},
        {later, 0x8000, retiring},
        {later, 0x8100, bad - dropped + cleared},
        {later, 0x8200, front + dropped},
        {later, 0x8300, back - cleared},
    };
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (events[i].exists && events[i].config == config && config != fake.pmu.filtered)
            return events[i].count * (config == fake.pmu.doubled ? 2 : 1);
    return 0;
}

/* ---- Sharing the counters ---- */

static int general_counters(void)
{
    return is_zen() ? 6 : fake.pmu.core == HOST_SKYLAKE && fake.pmu.has_smt ? 4 : 8;
}

static int counters_needed(int leader, bool beside_watchdog)
{
    int needed = 0;
    EACH_EVENT(event)
    {
        uint64_t config = event->settings.config;
        bool is_fixed = !is_zen() && (config == 0x00c0 || config == 0x0400 || is_metric(config) ||
                                      (config == 0x003c && !beside_watchdog));
        needed += event->leader == leader && !is_fixed;
    }
    return needed;
}

/* The enabled group that comes after `turn` in the queue, or NULL. */
static FakeEvent *next_group(pid_t task, int cpu, int turn)
{
    FakeEvent *next = NULL;
    EACH_EVENT(event)
    {
        if (event->leader == number_of(event) && event->is_enabled && event->task == task &&
            event->settings.type == PERF_TYPE_RAW && (event->cpu == cpu || event->cpu == -1) &&
            event->turn > turn && (!next || event->turn < next->turn))
            next = event;
    }
    return next;
}

/* ---- Records ---- */

static void write_record(const FakeEvent *event, uint32_t type, const uint64_t *words, size_t count)
{
    struct perf_event_mmap_page *page = fake.events[event->output].page;
    struct perf_event_header header = {type, PERF_RECORD_MISC_USER, (uint16_t)(8 * (count + 1))};
    if (!page)
        return;
    REQUIRE(page->data_head + header.size <= RING_BYTES, "the fake's ring is full");
    char *at = (char *)page + PAGE + page->data_head;
    memcpy(at, &header, sizeof header);
    memcpy(at + sizeof header, words, 8 * count);
    page->data_head += header.size;
}

static size_t read_group(int leader, uint64_t *words)
{
    size_t count = 3;
    EACH_EVENT(event)
    {
        if (event->leader == leader)
            words[count++] = (uint64_t)event->count;
    }
    words[0] = count - 3;
    words[1] = fake.events[leader].enabled;
    words[2] = fake.events[leader].running;
    return count;
}

static uint64_t process_word(void)
{
    return (uint64_t)fake.program << 32 | (uint64_t)fake.program;
}

static void overflow(FakeEvent *event, uint64_t address)
{
    uint64_t words[16] = {address, process_word(), fake.time, 1 + (uint64_t)number_of(event)};
    bool has_reading = event->settings.sample_type & PERF_SAMPLE_READ;
    if (fake.pmu.overflows && event->task && ++fake.samples % 10 == 0)
        write_record(event, PERF_RECORD_LOST, (uint64_t[]){words[3], 1}, 2);
    else
        write_record(event, PERF_RECORD_SAMPLE, words,
                     4 + (has_reading ? read_group(event->leader, words + 4) : 0));
    event->is_throttled = ++event->interrupts >= fake.pmu.true_rate / TICKS;
    if (event->is_throttled)
        write_record(event, PERF_RECORD_THROTTLE, words, 3);
}

/* ---- Time ---- */

static void count_group(FakeEvent *leader, Stretch stretch)
{
    leader->running += STEP_NANOSECONDS;
    EACH_EVENT(event)
    {
        if (event->leader != number_of(leader) || event->is_throttled)
            continue;
        double more = true_count(event->settings.config, stretch);
        event->count += more;
        event->unsampled += more;
    }
    EACH_EVENT(event)
    {
        double period = (double)event->settings.sample_period;
        for (; period > 0 && !fake.pmu.lacks_interrupts && event->unsampled >= period;
             event->unsampled -= period)
            overflow(event, stretch.address);
    }
}

/* Groups go on in their order until one does not fit. Returns whether all did. */
static bool run_step(pid_t task, int cpu, Stretch stretch)
{
    fake.time += STEP_NANOSECONDS;
    EACH_EVENT(event)
    {
        if (event->task != task || !event->is_enabled)
            continue;
        event->enabled += STEP_NANOSECONDS;
        if (event->settings.type == PERF_TYPE_SOFTWARE && event->cpu == cpu)
            event->running += STEP_NANOSECONDS;
    }
    int room = general_counters() - fake.pmu.taken_counters - (is_zen() && fake.pmu.has_watchdog);
    for (FakeEvent *group = next_group(task, cpu, 0); group && !is_efficient(cpu);
         group = next_group(task, cpu, group->turn)) {
        room -= counters_needed(number_of(group), fake.pmu.has_watchdog);
        if (room < 0)
            return false;
        count_group(group, stretch);
    }
    return true;
}

/* The least helpful one. */
static int cpu_for(const cpu_set_t *cpus)
{
    int cpu = CPUS - 1;
    while (!CPU_ISSET(cpu, cpus))
        cpu--;
    return cpu;
}

static void fake_run_loop(Share share, uint64_t seed)
{
    (void)seed;
    static const double shares[SHARE_COUNT][SHARE_COUNT] = {
        {0.97, 0.02, 0, 0.01}, {0.15, 0.85, 0, 0}, {0.25, 0.25, 0.45, 0.05}, {0.07, 0, 0, 0.93}};
    double cycles = BACK_END_LOOP_CYCLES * (fake.loops++ < fake.pmu.spoiled_loops ? 5 : 1);
    Stretch loop = {cycles, share == SHARE_RETIRING ? RETIRING_LOOP_INSTRUCTIONS : 2e5,
                    shares[share]};
    run_step(0, cpu_for(&fake.own_cpus), loop);
}

static void map_function(const FakeEvent *reporter, uint64_t address, const char *path)
{
    uint64_t words[9] = {process_word(), address, 0x1000, 0, [6] = process_word(), ++fake.time};
    memcpy(&words[4], path, strlen(path));
    write_record(reporter, PERF_RECORD_MMAP, words, COUNT_OF(words));
}

static void play_program(void)
{
    int home = cpu_for(&fake.program_cpus), steps = fake.pmu.milliseconds * 20;
    EACH_EVENT(event)
    {
        event->is_enabled |= event->settings.enable_on_exec;
        if (event->settings.mmap && event->cpu == home) {
            map_function(event, 0x1000, "/none/stalled");
            map_function(event, 0x2000, "/none/busy");
        }
    }
    Random random = {1};
    for (int step = 1; step <= steps; step++) {
        int cpu = step <= fake.pmu.escapes * steps ? CPUS - 1 : home;
        Stretch stretch = random_below(&random, 2)
                              ? (Stretch){STEP_CYCLES, 0.5 * STEP_CYCLES, fake_stalled, 0x1100}
                              : (Stretch){STEP_CYCLES, 2.5 * STEP_CYCLES, fake_busy, 0x2100};
        bool all_fit = run_step(fake.program, cpu, stretch);
        if (step % STEPS_IN_TICK != 0)
            continue;
        if (!all_fit)
            next_group(fake.program, cpu, 0)->turn = ++fake.turns;
        EACH_EVENT(event)
        {
            event->interrupts = 0;
            event->is_throttled = false;
        }
    }
}

static void fake_pause(void)
{
    if (!fake.has_played)
        play_program();
    fake.has_played = true;
    poll(NULL, 0, 1);
}

/* ---- System calls ---- */

static int fail_with(int cause)
{
    errno = cause;
    return -1;
}

static bool is_failing(pid_t task)
{
    return task != 0 && ++fake.program_calls == fake.pmu.failing_call;
}

static int refusal(const FakeEvent *event)
{
    const struct perf_event_attr *own = &event->settings,
                                 *first = &fake.events[event->leader].settings;
    if (fake.pmu.paranoia > 2)
        return EACCES;
    if (own->type != PERF_TYPE_RAW)
        return 0;
    if (is_efficient(event->cpu))
        return ENOENT;
    bool is_bad_metric = is_metric(own->config) &&
                         (own->sample_period || first->sample_period || first->config != 0x0400);
    bool is_bad_read = own->inherit && own->sample_type & PERF_SAMPLE_READ;
    if (is_bad_metric || is_bad_read || (own->config == 0x0400 && fake.pmu.lacks_metrics) ||
        counters_needed(event->leader, false) > general_counters())
        return EINVAL;
    return 0;
}

static int fake_open(struct perf_event_attr *settings, pid_t task, int cpu, int leader)
{
    if (is_failing(task))
        return fail_with(EMFILE);
    int number = leader + 1;
    while (number < MOST_EVENTS && fake.events[number].is_open)
        number++;
    REQUIRE(number < MOST_EVENTS, "too many events for the fake");
    fake.program = task ? task : fake.program;
    FakeEvent *event = &fake.events[number];
    *event = (FakeEvent){true, !settings->disabled,          false,  *settings,   task,
                         cpu,  leader < 0 ? number : leader, number, ++fake.turns};
    int cause = refusal(event);
    event->is_open = cause == 0;
    return cause ? fail_with(cause) : number;
}

static int fake_control(int descriptor, unsigned long request, uintptr_t argument)
{
    FakeEvent *event = &fake.events[descriptor];
    if (is_failing(event->task) ||
        (request == PERF_EVENT_IOC_SET_OUTPUT &&
         (!fake.events[argument].page || fake.events[argument].cpu != event->cpu)))
        return fail_with(EINVAL);
    if (request == PERF_EVENT_IOC_SET_OUTPUT)
        event->output = (int)argument;
    else if (request == PERF_EVENT_IOC_ID)
        *(uint64_t *)argument = 1 + (uint64_t)descriptor; /* NOLINT(performance-no-int-to-ptr) */
    else
        event->is_enabled = request == PERF_EVENT_IOC_ENABLE;
    return 0;
}

static ssize_t fake_read(int descriptor, void *bytes, size_t size)
{
    uint64_t words[16];
    size_t needed = 8 * read_group(descriptor, words);
    REQUIRE(needed <= size, "a reading does not fit");
    memcpy(bytes, words, needed);
    return (ssize_t)needed;
}

static int fake_close(int descriptor)
{
    REQUIRE(fake.events[descriptor].is_open, "closed twice");
    fake.events[descriptor].is_open = false;
    return 0;
}

/* The locked memory suffices for three rings for each online CPU. */
static struct perf_event_mmap_page *fake_map(int descriptor)
{
    FakeEvent *event = &fake.events[descriptor];
    errno = EPERM;
    if (is_failing(event->task) || fake.rings == 3 * CPU_COUNT(&fake.online))
        return NULL;
    fake.rings++;
    event->page = heap_alloc(1, PAGE + RING_BYTES);
    event->page->data_offset = PAGE;
    event->page->data_size = RING_BYTES;
    return event->page;
}

static void fake_unmap(struct perf_event_mmap_page *page)
{
    fake.rings--;
    free(page);
}

static int fake_get_affinity(pid_t task, size_t size, cpu_set_t *cpus)
{
    memcpy(cpus, task ? &fake.program_cpus : &fake.own_cpus, size);
    return 0;
}

static int fake_set_affinity(pid_t task, size_t size, const cpu_set_t *cpus)
{
    if (is_failing(task))
        return fail_with(EPERM);
    memcpy(task ? &fake.program_cpus : &fake.own_cpus, cpus, size);
    return 0;
}

static void write_setting(const char *root, const char *path, const char *value)
{
    scratch_file(arena_format(test_arena(), "%s%s", root, path),
                 arena_format(test_arena(), "%s\n", value));
}

static const char *write_settings(const FakePmu *pmu)
{
    static int count;
    Arena *arena = test_arena();
    const char *root = arena_format(arena, "machine%d", count++);
    if (pmu->is_hybrid)
        write_setting(root, "/sys/bus/event_source/devices/cpu_core/cpus", "0-1,2,3");
    else
        write_setting(root, "/sys/bus/event_source/devices/cpu/type", "4");
    write_setting(root, "/sys/devices/system/cpu/online", pmu->online);
    write_setting(root, "/sys/devices/system/cpu/smt/active", pmu->has_smt ? "1" : "0");
    write_setting(root, "/proc/sys/kernel/perf_event_paranoid",
                  arena_format(arena, "%d", pmu->paranoia));
    write_setting(root, "/proc/sys/kernel/perf_event_max_sample_rate",
                  arena_format(arena, "%d", pmu->stated_rate));
    return scratch_path(root);
}

CounterMachine fake_pmu_start(FakePmu pmu)
{
    static const PerfCalls calls = {
        fake_open,  fake_control,      fake_read,         fake_close,    fake_map,
        fake_unmap, fake_get_affinity, fake_set_affinity, fake_run_loop, fake_pause};
    pmu.online = pmu.online ? pmu.online : "0-7";
    pmu.stated_rate = pmu.stated_rate ? pmu.stated_rate : 100000;
    pmu.true_rate = pmu.true_rate ? pmu.true_rate : pmu.stated_rate;
    pmu.milliseconds = pmu.milliseconds ? pmu.milliseconds : 400;
    memset(&fake, 0, sizeof fake);
    fake.pmu = pmu;
    Host host = {"Some CPU", pmu.shown_core ? pmu.shown_core : pmu.core, NULL, pmu.is_virtual};
    const char *root = write_settings(&pmu);
    fake.online = counter_machine_read(&calls, host, root).online;
    for (int cpu = 0; cpu < CPUS; cpu++)
        if (pmu.affinity ? pmu.affinity >> cpu & 1 : CPU_ISSET(cpu, &fake.online))
            CPU_SET(cpu, &fake.own_cpus);
    fake.program_cpus = fake.own_cpus;
    CounterMachine machine = counter_machine_read(&calls, host, root);
    machine.tick = 1.0 / TICKS;
    return machine;
}

int fake_pmu_leaks(void)
{
    int count = fake.rings;
    EACH_EVENT(event)
    {
        count++;
    }
    return count;
}
