/* A user's commands, which run under sh in the current folder. */
#pragma once

#include "base/process.h"

/* The command to run `script`. It first deletes the files that it will write. */
Command shell_command(Arena *arena, const char *script, const char *output, const char *errors,
                      double seconds);

/* Like process_run, and also ends the processes that left its group. */
bool shell_run(const Command *command, ProcessResult *outcome, Error *error);

/* How it ended, as in "exits with status 2: LINE", where LINE is from its standard error. */
const char *shell_failure(Arena *arena, const Command *command, ProcessResult outcome);
