/* Running a tool for what it prints. No file is made, so any number may run at once. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* The standard output of `arguments`, which end with NULL. Fails unless the tool exits with 0, and
 * then quotes its standard error; that is otherwise passed on as a note. */
char *process_capture(Arena *arena, const char *const *arguments, double seconds, Error *error);
