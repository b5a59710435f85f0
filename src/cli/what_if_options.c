#include "cli/what_if_options.h"

#include "base/files/file.h"
#include "pipeline/host_cpu.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_SIZE = 4, LARGEST_SIZE = 1 << 30 };

static bool read_fact(Invocation *invocation, char *fact, Assumptions *assumptions)
{
    char *sign = strchr(fact, '='), *end = NULL;
    assumptions->cached |= strcmp(fact, "cached") == 0;
    assumptions->predictable |= strcmp(fact, "predictable") == 0;
    if (strcmp(fact, "cached") == 0 || strcmp(fact, "predictable") == 0)
        return true;
    double value = sign ? strtod(sign + 1, &end) : 0;
    if (!sign || sign == fact || end == sign + 1 || *end ||
        !(value >= -LARGEST_SIZE && value <= LARGEST_SIZE) || value != (double)(int64_t)value)
        return invocation_usage_error(
            invocation,
            "--assume takes cached, predictable, or NAME=NUMBER with a whole "
            "number up to %d, not '%s'",
            LARGEST_SIZE, fact);
    *sign = '\0';
    if (strcmp(fact, "*") != 0)
        LIST_PUSH(invocation->arena, &assumptions->values, (AssumedValue){fact, (int64_t)value});
    else if ((assumptions->size = (int64_t)value) < LEAST_SIZE)
        return invocation_usage_error(invocation, "the size of all else must be at least %d",
                                      LEAST_SIZE);
    return true;
}

bool what_if_options_apply(Invocation *invocation, const WhatIfOptions *options, Build *build,
                           Assumptions *assumptions)
{
    Arena *arena = invocation->arena;
    Host host = host_detect();
    *assumptions = (Assumptions){host_choose_cpu(
        arena, &host, options->cpu ? options->cpu : CPU_DEFAULT, invocation->error)};
    if (!assumptions->cpu)
        return false;
    for (size_t i = 0; i < options->assumed.count; i++)
        for (char *rest = arena_string(arena, options->assumed.items[i]); rest;)
            if (!read_fact(invocation, strsep(&rest, ","), assumptions))
                return false;
    for (size_t i = 0; i < invocation->rest.count; i++)
        if (file_has_suffix(invocation->rest.items[i], ".c"))
            return invocation_usage_error(invocation, "name %s before --",
                                          invocation->rest.items[i]);
    return build_open(arena, options->database, &invocation->rest, options->level, build,
                      invocation->error);
}
