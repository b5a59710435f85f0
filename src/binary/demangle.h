/* The names of C++ and Rust symbols, as their source has them. */
#pragma once

#include "base/arena.h"

/* In `arena`, with its scopes and without parameters. Any other symbol stays as it is. */
const char *demangle(Arena *arena, const char *symbol);
/* A demangled name, less the arguments of its templates and the library's inner namespace. */
const char *demangle_shorten(Arena *arena, const char *name);
