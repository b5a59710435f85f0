/* Comments that turn rules off, as in "perfcast: ignore division, aliasing". One that follows code
 * is for that line, and any other for the next. On a function's name it is for the whole function.
 */
#pragma once

#include "records/result.h"
#include "source/lines.h"

/* False if `text` can hold no such comment. */
bool suppress_is_used(const char *text);
/* Whether a comment turns off `finding`, on a line of `function`. */
bool suppress_holds(const SourceLines *source, const FunctionResult *function,
                    const Finding *finding);
/* Drops the findings of `function` that a comment turns off. */
void suppress_findings(const SourceLines *source, FunctionResult *function);
/* Appends a warning, in `arena`, for each such comment that names no rule, or an unknown one. */
void suppress_check(Arena *arena, const SourceLines *source, const char *file,
                    StringList *warnings);

/* Text to insert, so that one finding is turned off. */
typedef struct {
    int line;
    size_t column; /* in bytes */
    const char *text;
    bool is_own_line; /* a line end must follow it */
} Suppression;

/* In `arena`. False if no comment can stand there, as among the lines of a macro. */
bool suppress_plan(Arena *arena, const SourceLines *source, const Finding *finding,
                   Suppression *suppression);
