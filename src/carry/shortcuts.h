/* A new branch that lets old work be skipped, such as a fast path. The run cannot say how often it
 * will be taken, and the fit, which keeps the old work, takes it never. */
#pragma once

#include "carry/program.h"

/* The one that would save most. */
typedef struct {
    double saving; /* as a part of the run, if it were taken half of the time */
    uint32_t word; /* or CARRY_NONE */
} Shortcut;

/* `costs` are for one execution of each node of the new version with its callee, as parts of the
 * run. */
Shortcut shortcut_find(Arena *scratch, const CarryProgram *program, const double *costs);
