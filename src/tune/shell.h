/* A user's commands, which run under sh in the current folder. */
#pragma once

#include "base/process.h"

/* The command to run `script`. It first deletes the files that it will write. */
Command shell_command(Arena *arena, const char *script, const char *output, const char *errors,
                      double seconds);

/* How it ended, as in "exits with status 2: LINE", with the most telling line of the file `log`. */
const char *shell_failure(Arena *arena, Outcome outcome, const char *log);
