/* Whether a program can be run, found out before a backend starts it. */
#pragma once

#include "base/error.h"

/* Checks that `name` is a program for this machine, on PATH if it has no slash. */
bool program_check(const char *name, Error *error);
