/* What tables call functions. */
#pragma once

#include "records/function_place.h"

/* For each function, in `arena`, the shortest name that tells it from the others: with its template
 * arguments, its outer scopes, its whole name, its file or its line, as needed. Code with no name
 * has its object's, in brackets. They are printable.
 */
const char **labels_make(Arena *arena, const FunctionPlace *places, size_t count, bool full_names);
/* The same for a function by itself. */
const char *label_of(Arena *arena, const char *name, bool full_names);
/* As in "parse.c:12", or "libc.so.6" with no line; "" if nothing is known. `line` may be 0. */
const char *label_place(Arena *arena, FunctionPlace place, int line);
