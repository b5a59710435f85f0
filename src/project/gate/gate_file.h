/* A project's commands for the gate, in the file that docs/gate.md describes. */
#pragma once

#include "project/gate/gate.h"

/* Fills in what `request` and `*threshold` lack, in `arena`, and adds to their lists of variables
 * and of warnings. */
bool gate_file_read(Arena *arena, const char *path, GateRequest *request, const char **threshold,
                    Error *error);
