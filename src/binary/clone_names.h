/* A compiler names its clones and parts of a function by adding suffixes, as in `f.isra.0.cold`.
 * Each function here gives the length of the name without them. */
#pragma once

#include <stddef.h>

/* For an ELF symbol, which must not be empty. Any dot starts a suffix, since some are free-form, as
 * in `f.avx2`. So does the `@` of a version. But Rust's names have dots before their hash. */
size_t clone_symbol_length(const char *symbol);
/* For a name as a profiler prints it, which may be demangled, as in `f() [clone .cold]`, or have
 * dots of its own. Only the known suffixes are cut. */
size_t clone_printed_length(const char *name);
