/* What a workload printed and wrote, which tells whether two versions did the same job. */
#pragma once

#include "project/gate/stage.h"
#include "timing/output_compare.h"

typedef struct {
    const char *name; /* as a message calls it */
    Bytes contents;   /* or for a large one, a line with its size and its digest */
} Output;

typedef LIST(Output) Outputs;

/* Appends the file at `path`, in `arena`. */
bool outputs_add(Arena *arena, Outputs *outputs, const char *name, const char *path, Error *error);
/* Sets `*difference` to a sentence on the first one, or to NULL. */
bool outputs_compare(Arena *arena, const GateStage *stage, const Outputs *old, const Outputs *new,
                     const Tolerance *tolerance, const char **difference, Error *error);
