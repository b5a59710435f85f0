/* The probes take turns, so a spell of noise spoils some readings of each and not all of one. */
#include "calibrate/calibrate.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/progress.h"
#include "calibrate/readings.h"
#include "pipeline/cpu_fields.h"

static bool take_readings(Readings *readings, double seconds, Error *error)
{
#ifdef __x86_64__
    enum { CORE_ROUNDS = 10 };
    cpu_set_t allowed, own = {0};
    CPU_SET(sched_getcpu(), &own);
    if (!__builtin_cpu_supports("avx"))
        return error_set(error, "calibrating needs a CPU with AVX");
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
        sched_setaffinity(0, sizeof own, &own) != 0)
        return error_system(error, "", "keep to one CPU");
    double start = clock_seconds();
    do {
        progress_status("calibrating: %.0f of %.0f s", clock_seconds() - start, seconds);
        for (int round = 0; round < CORE_ROUNDS; round++)
            probe_core(readings);
        probe_memory(readings, &allowed);
        probe_kernel(readings);
    } while (clock_seconds() - start < seconds);
    progress_clear();
    sched_setaffinity(0, sizeof allowed, &allowed);
    return true;
#else
    (void)readings, (void)seconds;
    return host_check_x86_64("calibrating", error);
#endif
}

/* Runs are compared only on tables of one name, and no two calibrations are quite the same. */
static const char *name_table(Arena *arena, const Cpu *cpu)
{
    CpuFields fields = cpu_fields(arena, cpu);
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < fields.count; i++)
        hash =
            hash_bytes(hash, &(uint32_t){cpu_field_get(cpu, &fields.items[i])}, sizeof(uint32_t));
    return arena_format(arena, "calibrated-%06x", (unsigned)(hash >> 40));
}

const Cpu *calibrate_host(Arena *arena, const Host *host, double seconds, Error *error)
{
    Readings readings = {0};
    Cpu *cpu = cpu_find(arena, host->table ? host->table : host->nearest_table, error);
    if (!cpu || !take_readings(&readings, seconds, error))
        return NULL;
    fit_table(&readings, host->table != NULL, cpu);
    cpu->name = name_table(arena, cpu);
    cpu->host = arena_string(arena, host->name);
    return cpu;
}
