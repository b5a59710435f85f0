/* What `explain` and `diff` share: the options that say how to compile, and what to assume. */
#pragma once

#include "cli/command.h"
#include "explain/explain.h"
#include "project/build.h"

typedef struct {
    const char *level, *database, *compiler, *cpu;
    StringList assumed;
} WhatIfOptions;

/* Five entries of an Option table, which fill the WhatIfOptions at `own`. */
// clang-format off
#define WHAT_IF_OPTIONS(own)                                                                       \
    {"--assume", "FACT", "NAME=NUMBER, *=NUMBER for all other sizes, cached, or predictable",      \
     .list = &(own)->assumed},                                                                     \
    {"-O", "0|1|2|3|s|z|g|fast", "the optimization level (default: the build's, or 2)",            \
     .text = &(own)->level},                                                                       \
    {"-p", "BUILD_DIR", "take each file's arguments from the compile_commands.json there",         \
     .text = &(own)->database},                                                                    \
    {"--cc", "COMMAND", "the compiler (default: $CC, or the build's kind)", .text = &(own)->compiler},           \
    {"--cpu", "TABLE", "host, a shipped table's name or a JSON file", .text = &(own)->cpu}
// clang-format on

/* Call it after invocation_parse. */
bool what_if_options_apply(Invocation *invocation, const WhatIfOptions *options, Build *build,
                           Assumptions *assumptions);
