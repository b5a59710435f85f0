/* The editor's settings. A project's files can set them, so none of them names a program. */
#pragma once

#include "base/arena.h"
#include "records/shares.h"

#include <jansson.h>

typedef struct {
    const char *level;            /* what follows -O; NULL for the build's */
    const char *database, *model; /* paths as they were given, or NULL */
    StringList arguments;         /* for the compiler */
    WorkloadClass workload_class;
    double delay; /* in seconds, from an edit to the background work */
    bool compiles, shows_lenses, shows_hints, shows_findings, shows_changes;
} Settings;

/* They live in `arena`. One that is wrong keeps its default, and adds a warning. */
Settings settings_read(Arena *arena, const json_t *object, StringList *warnings);
