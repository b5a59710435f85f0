/* The list of shipped CPU tables. */
#include "pipeline/cpu.h"

#include "base/buffer.h"

#include <string.h>

static const struct {
    const char *name;
    const Cpu *start;
    void (*change)(Cpu *cpu); /* or NULL */
} shipped[] = {
    {"skylake-server", &cpu_skylake_server, NULL},
    {"skylake-client", &cpu_skylake_server, cpu_make_skylake_client},
    {"golden-cove", &cpu_golden_cove, NULL},
    {"zen1", &cpu_zen4, cpu_make_zen1},
    {"zen3", &cpu_zen4, cpu_make_zen3},
    {"zen4", &cpu_zen4, NULL},
    {"zen5", &cpu_zen4, cpu_make_zen5},
};

Cpu *cpu_find(Arena *arena, const char *name, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(shipped); i++) {
        if (strcmp(shipped[i].name, name) != 0)
            continue;
        Cpu *cpu = ARENA_NEW(arena, Cpu, 1);
        *cpu = *shipped[i].start;
        cpu->name = cpu->base = shipped[i].name;
        if (shipped[i].change)
            shipped[i].change(cpu);
        return cpu;
    }

    Buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(shipped); i++)
        buffer_format(&names, "%s%s", i ? ", " : "", shipped[i].name);
    error_set(error, "there is no CPU table called '%s'", name);
    error_hint(error, "choose from: %s", buffer_text(&names));
    buffer_free(&names);
    return NULL;
}

Cpu *cpu_find_for_models(Arena *arena, const char *name, Error *error)
{
    Cpu *cpu = cpu_find(arena, name, error);
    if (!cpu)
        return NULL;
    CoreTable *core = &cpu->core;
    if (strcmp(name, "zen3") == 0) {
        core->scheduler = 96;
        core->port_imbalance = cpu->branch.late_delay = 3;
        cpu->timings[OPERATION_DIVIDE_32].latency = 12;
        cpu->timings[OPERATION_DIVIDE_64].latency = 13;
        cpu->timings[OPERATION_SIGNED_DIVIDE_64].latency = 13;
    }
    if (strcmp(name, "zen5") == 0) {
        cpu->branch.late_delay = cpu->branch.return_delay = 2;
        cpu->branch.recovery = 9;
        cpu->branch.refetch = 6;
    }
    core->compute_scheduler = core->scheduler;
    core->release_delay = core->computed_base_delay = core->address_lead = 0;
    core->ordering_clear = core->pending_loads = core->split_lock = core->shared_vectors = 0;
    core->counts_wait = core->merges_upper = false;
    core->failed_forward_waits = core->stores_miss_again = false;
    cpu->fetch.has_jump_erratum = cpu->fetch.rejects_dense_lines = false;
    cpu->fetch.branch_ends_decoding = false;
    if (strncmp(name, "skylake", strlen("skylake")) == 0) {
        core->issue_to_dispatch = core->forward_latency = 4;
        cpu->fetch.taken_branch_spacing = 2;
        cpu->branch.recovery = 9;
    }
    return cpu;
}

const char *cpu_name(const Cpu *cpu)
{
    return cpu->name;
}

const char *cpu_caveat(const Cpu *cpu)
{
    return cpu->caveat;
}

bool cpu_models(const Cpu *cpu, const char *host, const char *host_table)
{
    return (host_table && strcmp(host_table, cpu->name) == 0) ||
           (host && cpu->host && strcmp(host, cpu->host) == 0);
}

int cpu_issue_width(const Cpu *cpu)
{
    return (int)cpu->core.issue_width;
}
