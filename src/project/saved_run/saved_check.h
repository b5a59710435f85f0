/* Whether a file still compiles to the machine code of the saved run. */
#pragma once

#include "code/compiled_unit.h"
#include "project/saved_run/saved_run.h"

/* Zeroed is for a file that did not run. */
typedef struct {
    const SavedRun *run;
    const char *unit; /* the file's path, resolved */
    Bytes checks;     /* from saved_run_check_code; empty unless the file has been compiled */
} SavedCheck;

/* Fills in the checks, in `arena`, from the file's translation. */
void saved_check_fill(Arena *arena, SavedCheck *check, const CompiledUnit *unit);
