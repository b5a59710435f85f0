/* What GCC 12 for x86-64 Linux knows before it reads a file. */
#pragma once

#include "base/buffer.h"
#include "source/source.h"

/* Appends directives for the compiler's own macros, and then for the user's -D and -U. */
void predefined_macros(Buffer *directives, const SourceOptions *options);
/* Appends directives for the macros of a header that comes with the compiler. False if `name` is
 * not one of those. */
bool predefined_header(Buffer *directives, const char *name);
/* The answer of a test such as `__has_attribute(subject)`. */
bool predefined_has(const char *test, const char *subject);
