/* Why GCC did not vectorize a loop, from what it writes under REMARKS_OPTION. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* The name of a file follows. Without "internals" the reason is that of the last attempt, for a
 * vector too small to hold the type. */
#define REMARKS_OPTION "-fopt-info-vec-missed-internals="

typedef enum {
    OBSTACLE_ERRNO,
    OBSTACLE_BOUND,
    OBSTACLE_ALIASING,
    OBSTACLE_WRAPPING,
    OBSTACLE_REMAINDER,
    OBSTACLE_CONTROL_FLOW,
    OBSTACLE_DEPENDENCE,
} Obstacle;

typedef struct {
    int line;
    Obstacle obstacle;
} Remark;

typedef LIST(Remark) Remarks;

/* Those of `text` that are about the file `path`, as it was named to the compiler. */
Remarks remarks_read(Arena *arena, const char *text, const char *path);
/* A bit for each obstacle on those lines. */
unsigned remarks_between(const Remarks *remarks, int first_line, int last_line);
