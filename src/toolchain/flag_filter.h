/* Taking out of a command the flags that our compiler does not know, so that they fail no file. */
#pragma once

#include "base/map.h"
#include "toolchain/arguments.h"
#include "toolchain/compiler.h"

/* What one compiler has answered so far. Zeroed is empty. One thread uses it at a time. */
typedef struct {
    Map places; /* by a command's flags */
    LIST(const bool *) accepted;
} FlagFilter;

/* Moves the flags that `compiler` refuses to `arguments->refused`. The compiler is asked once for
 * each list of flags, and more often only if it objects. */
void flag_filter_apply(Arena *arena, const Compiler *compiler, FlagFilter *filter,
                       CompileArguments *arguments);
