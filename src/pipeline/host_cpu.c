/* The model numbers are those of mapfile.csv in github.com/intel/perfmon, and of Linux's
 * arch/x86/kernel/cpu/amd.c. */
#include "pipeline/host_cpu.h"

#include "base/clock.h"
#include "pipeline/cpu_file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#define INTEL "GenuineIntel", 6
#define AMD(family) "AuthenticAMD", family

static const struct {
    const char *vendor;
    unsigned family;
    struct {
        uint8_t first, last;
    } models[6]; /* ranges; the unused ones are zero */
    const char *name;
    HostCore core;
    const char *table;
} known[] = {
    {INTEL, {{0x4E, 0x4E}, {0x5E, 0x5E}}, "Intel Skylake", HOST_SKYLAKE, "skylake-client"},
    {INTEL, {{0x8E, 0x8E}, {0x9E, 0x9E}}, "Intel Kaby/Coffee Lake", HOST_SKYLAKE, "skylake-client"},
    {INTEL, {{0xA5, 0xA6}}, "Intel Comet Lake", HOST_SKYLAKE, "skylake-client"},
    {INTEL, {{0x55, 0x55}}, "Intel Skylake-SP/Cascade Lake", HOST_SKYLAKE, "skylake-server"},
    {INTEL, {{0x6A, 0x6A}, {0x6C, 0x6C}, {0x7D, 0x7E}}, "Intel Ice Lake", HOST_SUNNY_COVE},
    {INTEL, {{0x8C, 0x8D}}, "Intel Tiger Lake", HOST_SUNNY_COVE},
    {INTEL, {{0xA7, 0xA7}}, "Intel Rocket Lake", HOST_SUNNY_COVE},
    {INTEL, {{0x97, 0x97}, {0x9A, 0x9A}}, "Intel Alder Lake", HOST_GOLDEN_COVE, "golden-cove"},
    {INTEL,
     {{0xB7, 0xB7}, {0xBA, 0xBA}, {0xBF, 0xBF}},
     "Intel Raptor Lake",
     HOST_GOLDEN_COVE,
     "golden-cove"},
    {INTEL, {{0x8F, 0x8F}}, "Intel Sapphire Rapids", HOST_GOLDEN_COVE, "golden-cove"},
    {INTEL, {{0xCF, 0xCF}}, "Intel Emerald Rapids", HOST_GOLDEN_COVE, "golden-cove"},
    {INTEL, {{0xAA, 0xAA}, {0xAC, 0xAC}, {0xB5, 0xB5}}, "Intel Meteor Lake", HOST_REDWOOD_COVE},
    {INTEL, {{0xAD, 0xAE}}, "Intel Granite Rapids", HOST_REDWOOD_COVE},
    {INTEL, {{0xBD, 0xBD}}, "Intel Lunar Lake", HOST_LION_COVE},
    {INTEL, {{0xC5, 0xC6}}, "Intel Arrow Lake", HOST_LION_COVE},
    {INTEL, {{0xCC, 0xCC}, {0xD5, 0xD5}, {0xE5, 0xE5}}, "Intel Panther Lake", HOST_LION_COVE},
    {"GenuineIntel", 18, {{0x01, 0x01}, {0x03, 0x03}}, "Intel Nova Lake", HOST_COYOTE_COVE},
    {AMD(0x17), {{0x00, 0x2F}}, "AMD Zen 1", HOST_OTHER, "zen1"},
    {AMD(0x19), {{0x00, 0x0F}, {0x20, 0x5F}}, "AMD Zen 3", HOST_OTHER, "zen3"},
    {AMD(0x19), {{0x10, 0x1F}, {0x60, 0xAF}}, "AMD Zen 4", HOST_ZEN_4, "zen4"},
    {AMD(0x1A),
     {{0x00, 0x2F}, {0x40, 0x4F}, {0x60, 0x7F}, {0xD0, 0xD7}},
     "AMD Zen 5",
     HOST_ZEN_5,
     "zen5"},
};

static bool has_model(size_t row, unsigned model)
{
    for (size_t i = 0; i < COUNT_OF(known[row].models) && known[row].models[i].last; i++)
        if (known[row].models[i].first <= model && model <= known[row].models[i].last)
            return true;
    return false;
}

Host host_identify(const char *vendor, uint32_t signature)
{
    unsigned family = signature >> 8 & 0xF, model = signature >> 4 & 0xF;
    if (family >= 6)
        model |= signature >> 12 & 0xF0;
    if (family == 0xF)
        family += signature >> 20 & 0xFF;
    const char *nearest = strcmp(vendor, "GenuineIntel") != 0 ? (family > 0x19 ? "zen5" : "zen3")
                          : family == 6 && model < 0x6A       ? "skylake-client"
                                                              : "golden-cove";
    Host host = {.nearest_table = nearest};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(known[i].vendor, vendor) == 0 && known[i].family == family &&
            has_model(i, model)) {
            host = (Host){.core = known[i].core, .table = known[i].table, .nearest_table = nearest};
            snprintf(host.name, sizeof host.name, "%s", known[i].name);
            return host;
        }
    }
    snprintf(host.name, sizeof host.name, "%s family %u model %u", vendor, family, model);
    return host;
}

bool host_check_x86_64(const char *work, Error *error)
{
    struct utsname system;
    if (uname(&system) != 0 || strcmp(system.machine, "x86_64") == 0)
        return true;
    error_set(error, "%s needs an x86-64 machine, and this one is %s", work, system.machine);
    return error_hint(error, "`perfcast predict` works on any machine");
}

Host host_detect(void)
{
#ifdef __x86_64__
    unsigned vendor[4] = {0}, signature, features, unused;
    __cpuid(0, unused, vendor[0], vendor[2], vendor[1]);
    __cpuid(1, signature, unused, features, unused);
    Host host = host_identify((const char *)vendor, signature);
    host.is_virtual = features >> 31;
#else
    Host host = {0};
    struct utsname system;
    snprintf(host.name, sizeof host.name, "%.60s", uname(&system) == 0 ? system.machine : "other");
#endif
    return host;
}

double host_measure_hertz(void)
{
    enum { ROUNDS = 1000, TRIES = 40 };
    double least = INFINITY;
    for (int try = 0; try < TRIES; try++)
        least = fmin(least, clock_time_adds(ROUNDS));
    return ADDS_IN_ROUND * ROUNDS / least;
}

const Cpu *host_choose_cpu(Arena *arena, const Host *host, const char *choice, Error *error)
{
    if (strcmp(choice, "host") != 0)
        return cpu_choose(arena, choice, error);
    const Cpu *cpu = cpu_find(arena, host->table ? host->table : "", error);
    if (!cpu) {
        Error absence = *error;
        error_set(error, "no shipped CPU table models this machine's CPU, %s", host->name);
        error_hint(error, "make one with `perfcast doctor --calibrate`, or %s", absence.hint);
    }
    return cpu;
}
