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

const char *cpu_name(const Cpu *cpu)
{
    return cpu->name;
}

const char *cpu_caveat(const Cpu *cpu)
{
    return cpu->caveat;
}

int cpu_issue_width(const Cpu *cpu)
{
    return (int)cpu->core.issue_width;
}
