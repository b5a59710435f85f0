/* Puts a run's counts and rates on the version of the code that ran. */
#pragma once

#include "carry/program.h"
#include "records/result.h"

/* `files` are the units' own, as the run names them. Returns the name of a function there that ran
 * other instructions than the program has, or NULL if the run is of this code. */
const char *carry_attach_run(Arena *arena, const Result *run, const StringList *files,
                             CarryProgram *program);
