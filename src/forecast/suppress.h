/* Comments that turn rules off, as in "perfcast: ignore division, aliasing". One that follows code
 * is for that line, and any other for the next. On a function's name it is for the whole function.
 */
#pragma once

#include "records/result.h"
#include "source/lines.h"

/* Drops the findings of `function` that a comment turns off. */
void suppress_findings(const SourceLines *source, FunctionResult *function);
/* Appends a warning, in `arena`, for each such comment that names no rule, or an unknown one. */
void suppress_check(Arena *arena, const SourceLines *source, const char *file,
                    StringList *warnings);
