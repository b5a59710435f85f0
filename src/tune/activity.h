/* Whether a program works on one thread without waiting, told so that other programs' load does not
 * change the answer. */
#pragma once

#include "base/process.h"

/* As process_run, and `*is_busy` tells whether CPU time stands for its time. */
bool activity_run(const Command *command, ProcessResult *outcome, bool *is_busy, Error *error);
