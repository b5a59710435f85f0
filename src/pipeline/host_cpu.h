/* The machine's own CPU, as CPUID describes it. */
#pragma once

#include "pipeline/simulator.h"

/* The designs of core that we have a table or counter events for. Of a hybrid CPU, this is the
 * performance core. */
typedef enum {
    HOST_OTHER,
    HOST_SKYLAKE,
    HOST_SUNNY_COVE,
    HOST_GOLDEN_COVE,
    HOST_REDWOOD_COVE,
    HOST_LION_COVE, /* and Cougar Cove, whose events are the same */
    HOST_COYOTE_COVE,
    HOST_ZEN_4,
    HOST_ZEN_5,
} HostCore;

typedef struct {
    char name[64]; /* "AMD Zen 5", or the vendor, family and model of a CPU that we do not know */
    HostCore core;
    const char *table;         /* the shipped table that models it, or NULL */
    bool is_virtual;           /* a hypervisor says that it is there */
    const char *nearest_table; /* the one that a calibration starts from, if there is none */
} Host;

/* Fails on any other machine, and says that `work`, as in "tuning", needs one. */
bool host_check_x86_64(const char *work, Error *error);

Host host_detect(void);
/* This core's cycles in a second, just now, from a few milliseconds of dependent adds. */
double host_measure_hertz(void);
/* From the vendor's string of CPUID leaf 0, and the signature in EAX of leaf 1. */
Host host_identify(const char *vendor, uint32_t signature);

/* As cpu_choose, where the choice "host" stands for the table that models `host`. */
const Cpu *host_choose_cpu(Arena *arena, const Host *host, const char *choice, Error *error);
