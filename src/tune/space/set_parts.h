/* A set's words that are not flags: CC=COMMAND for another compiler, any other NAME=VALUE for the
 * workloads' environment, and PARTIAL_MARK. */
#pragma once

#include "base/arena.h"

#define COMPILER_SETTING "CC="
#define PARTIAL_MARK "HOT_FILES" /* only those are compiled with the set */

typedef struct {
    const char *flags;
    const char *compiler; /* or NULL for the build's own */
    StringList environment;
    bool is_partial;
} SetParts;

SetParts set_parts(Arena *arena, const char *set);
