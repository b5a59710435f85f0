/* Finding out whether a program is CPU-bound on one thread, so that its CPU time can stand for its
 * wall time. The answer does not depend on the machine's load. */
#pragma once

#include "timing/stopwatch.h"

/* Like process_run, for a command with a time limit. Sets the `outcome` and `is_cpu_bound`. */
bool activity_run(const Command *command, Lap *lap, Error *error);
