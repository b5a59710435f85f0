/* How much time, memory and disk a compiler may take. docs/limits.md states these. */
#pragma once

#include "base/process.h"
#include "toolchain/compiler.h"

/* Reads $PERFCAST_COMPILER_SECONDS and $PERFCAST_COMPILER_MB. Fails if one is not a number. */
bool compiler_limits_read(CompilerLimits *compiling, CompilerLimits *preprocessing, Error *error);

/* The words that go before a command, to run it under `limits` or under our own lower limits. */
StringList compiler_limits_prefix(Arena *arena, const CompilerLimits *limits);
/* The time by the clock after which it is ended, since waiting takes no CPU time. */
double compiler_limits_wall_seconds(const CompilerLimits *limits);

/* Whether a cap is what made the compiler `name` fail with `outcome` and the messages `log`. If so,
 * this fills `error`. */
bool compiler_limits_were_reached(const CompilerLimits *limits, const char *name,
                                  const ProcessResult *outcome, const char *log, Error *error);
