/* The names of C++ and Rust functions: whole in results, short in tables, and either when a user
 * types one. A C name goes through all of these unchanged. Strings are made in `arena`. */
#pragma once

#include "base/arena.h"

/* With its scopes and parameters, and no return type. Any other symbol stays as it is. */
const char *name_demangle(Arena *arena, const char *symbol);
/* A whole name with its scopes, but no parameters, template arguments or trait. */
const char *name_shorten(Arena *arena, const char *name);
/* The same, but the template arguments stay, less their scopes. */
const char *name_shorten_instance(Arena *arena, const char *name);
/* The end of a short name, with only the innermost scope that has a name of its own. */
const char *name_drop_outer_scopes(const char *name);
/* The word that stands in its definition, as `run` for `A::run<int>`. */
const char *name_unqualified(Arena *arena, const char *name);
/* Whether `wanted` is the symbol, the whole name or a short one, maybe less its outer scopes, as
 * `run` is for `A::run<int>`. `strchr` also stands for glibc's `__strchr_avx2`, and `memmove` for
 * the `memcpy` whose code it shares. */
bool name_matches(const char *whole, const char *wanted);
