#include "counters/choose.h"

#include "counters/group.h"

const char *counter_state_name(CounterState state)
{
    static const char *const names[] = {
#define X(constant, name) name,
        COUNTER_STATES(X)
#undef X
    };
    return names[state];
}

static bool can_open(const PerfCalls *calls, uint32_t type, uint64_t config)
{
    struct perf_event_attr settings = counter_settings(type, config, (CounterTarget){0, -1});
    int descriptor = calls->open(&settings, 0, -1, -1);
    return descriptor >= 0 && calls->close(descriptor) == 0;
}

static CounterState refuse_missing(const Host *host, Error *obstacle)
{
    error_set(obstacle, "this %s offers no hardware counters, whatever the permissions",
              host->is_virtual ? "virtual machine" : "machine's kernel");
    error_hint(obstacle, "use --backend simulated%s",
               host->is_virtual ? ", or have the hypervisor pass the counters through" : "");
    return COUNTERS_MISSING;
}

static CounterState refuse_forbidden(const CounterMachine *machine, Error *obstacle)
{
    enum { HIGHEST_ALLOWING = 2 };
    error_set(obstacle, "there are counters, but no permission to read them");
    if (machine->paranoia > HIGHEST_ALLOWING)
        error_hint(obstacle, "run `sudo sysctl kernel.perf_event_paranoid=2`; it is %d now",
                   machine->paranoia);
    else
        error_hint(obstacle,
                   "a sandbox refuses perf_event_open; give a container the capability PERFMON");
    return COUNTERS_FORBIDDEN;
}

/* If all fail, the best set's failure is reported. */
static CounterState try_sets(const CounterMachine *machine, CounterSet *sets, int count,
                             CounterSet *set, Error *obstacle)
{
    CounterState first = COUNTERS_WORK;
    for (int i = 0; i < count; i++) {
        Error cause;
        CounterState state = counter_self_test(machine, &sets[i], &cause);
        if (state == COUNTERS_WORK) {
            *set = sets[i];
            counter_set_choose_periods(set, machine->sampling_interval);
            return state;
        }
        if (i > 0)
            continue;
        first = state;
        error_set(obstacle, "the counters of %s failed their check: %s", machine->host.name,
                  cause.message);
        error_hint(obstacle, "%suse --backend simulated",
                   machine->host.is_virtual ? "the hypervisor may hide or change events, so " : "");
    }
    return first == COUNTERS_FORBIDDEN ? refuse_forbidden(machine, obstacle) : first;
}

static bool go_to_counted_cores(const CounterMachine *machine, Error *obstacle)
{
    if (!counter_machine_needs_pinning(machine) ||
        (CPU_COUNT(&machine->usable) > 0 &&
         machine->calls->set_affinity(0, sizeof(cpu_set_t), &machine->usable) == 0))
        return true;
    error_set(obstacle, "only the performance cores have the Top-Down events, and perfcast may not "
                        "run on those");
    return error_hint(obstacle, "allow it a CPU of /sys/bus/event_source/devices/cpu_core/cpus");
}

CounterState counters_choose(const CounterMachine *machine, CounterSet *set, Error *obstacle)
{
    const PerfCalls *calls = machine->calls;
    if (!machine->has_pmu && !can_open(calls, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES))
        return refuse_missing(&machine->host, obstacle);
    CounterSet sets[MAX_COUNTER_SETS];
    int count = counter_sets_for(machine->host.core, machine->has_siblings, sets);
    if (count == 0) {
        error_set(obstacle, "there are counters, but perfcast knows no Top-Down events for %s",
                  machine->host.name);
        error_hint(obstacle, "use --backend simulated");
        return COUNTERS_UNSUITED;
    }
    if (!can_open(calls, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY))
        return refuse_forbidden(machine, obstacle);
    if (!go_to_counted_cores(machine, obstacle))
        return COUNTERS_UNSUITED;
    CounterState state = try_sets(machine, sets, count, set, obstacle);
    if (counter_machine_needs_pinning(machine))
        calls->set_affinity(0, sizeof(cpu_set_t), &machine->allowed);
    return state;
}
