/* The sets of compiler flags that are timed and chosen from. A set is a string of flags with a
 * space between them. They are GCC's, unless CLANG_MARK comes first. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

#define BASELINE_SET "-O2"
/* Those that a flag can hold, however a shell or a Makefile quotes it. */
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-"
#define CLANG_MARK "clang "
/* A small program that is built with GCC is compared with this. */
#define CLANG_CANDIDATE CLANG_MARK "-O3"
/* Fusing a multiply with an add changes results. Timings and models name their sets by this text,
 * so it never changes; fma_disable adds what a compiler needs beyond it. */
#define NATIVE_FLAGS "-march=native -ffp-contract=off -mno-fma"
enum { MOST_BUILDS = 6 }; /* of a user's program, for one piece of advice */

typedef enum { DOMAIN_KERNELS, DOMAIN_APPLICATIONS, DOMAIN_COUNT } Domain;

typedef enum {
    SPACE_SCREEN,  /* one flag at a time */
    SPACE_ADVISOR, /* what `perfcast flags` chooses from, and sets to compare it with */
    SPACE_PAPER,   /* combinations of the paper's eight flags */
    SPACE_COUNT
} Space;

#define SPACE_NAMES "screen|advisor|paper"
const char *space_name(Space space);
bool space_parse(const char *name, Space *space);

/* The sets that a kernel or an application is swept over. BASELINE_SET comes first. */
StringList space_sets(Arena *arena, Space space, bool is_kernel);

/* All that a model of the advisor may name. */
StringList space_known_sets(Arena *arena);

/* What the user must allow before a set may be used, as bits. */
enum { NEEDS_NATIVE = 1, NEEDS_UNSAFE_MATH = 2, NEEDS_CLANG = 8 };
unsigned flag_set_needs(const char *set);
/* The sets that the advisor builds besides BASELINE_SET, when the NEEDS_ bits of `allowed` are
 * allowed. The simpler ones come first. */
enum { CANDIDATES = MOST_BUILDS - 1 };
const char *space_candidate(unsigned allowed, size_t index);

/* The set without its mark. */
const char *flag_set_flags(const char *set);
bool flag_set_has(const char *set, const char *flag);
StringList flag_set_split(Arena *arena, const char *set);

/* A combination of the paper's flags has a bit for each. */
enum { PAPER_FLAGS = 8, PAPER_SETS = 1 << PAPER_FLAGS, PAPER_UNSAFE_FLAG = 1 };
const char *paper_flag(int flag);
/* These five are on at GCC 12's -O2, so where they are off they are named with -fno-. The others
 * are only left out, since -fno-unroll-loops would undo -funroll-all-loops. */
enum { PAPER_USUAL = 1 << 0 | 1 << 2 | 1 << 3 | 1 << 4 | 1 << 6 };
const char *paper_set(Arena *arena, unsigned combination);
/* The inverse of paper_set; false if `set` is not such a combination. */
bool paper_combination(const char *set, unsigned *combination);
/* The pairs of flags in the two-flag tasks. */
enum { PAPER_PAIRS = 7 };
extern const int paper_pairs[PAPER_PAIRS][2];
