/* How much time, memory and disk a compiler may take. docs/limits.md states these. */
#pragma once

#include "base/process.h"
#include "toolchain/compiler.h"

/* Reads $PERFCAST_COMPILER_SECONDS and $PERFCAST_COMPILER_MB. Fails if one is not a number. */
bool caps_read(CompilerCaps *compiling, CompilerCaps *preprocessing, Error *error);

/* The words that go before a command, to run it under `caps` or under our own lower limits. */
StringList caps_prefix(Arena *arena, const CompilerCaps *caps);
/* The time by the clock after which it is ended, since waiting takes no CPU time. */
double caps_clock_seconds(const CompilerCaps *caps);

/* Whether a cap is what made the compiler `name` fail with `outcome` and the messages `log`. If so,
 * this fills `error`. */
bool caps_were_reached(const CompilerCaps *caps, const char *name, const Outcome *outcome,
                       const char *log, Error *error);
