/* Comparing what two runs wrote. Files are read a line at a time, so they may be of any size. */
#pragma once

#include "base/error.h"
#include "base/map.h"

#include <regex.h>

/* How far two outputs may differ. Zeroed, they must be identical. */
typedef struct {
    double relative;     /* decimal fractions may differ by this share of the larger one */
    regex_t patterns[2]; /* lines that match are ignored */
    size_t pattern_count;
} Tolerance;

/* Adds a POSIX extended expression, which errors call `option`. The owner calls tolerance_free. */
const regex_t *tolerance_ignore(Tolerance *tolerance, const char *option, const char *pattern,
                                Error *error);
void tolerance_free(Tolerance *tolerance);

/* Describes the first difference between two files, or returns NULL if they agree. The lines of
 * `expected` whose numbers are keys of `varying` are not compared. */
const char *output_difference(Arena *arena, const char *expected, const char *found,
                              const Tolerance *tolerance, const Map *varying);
/* Adds the numbers of the lines that differ to `varying`. Returns false if that leaves no useful
 * comparison: the files have different numbers of lines, or too many lines differ. */
bool output_find_varying(Arena *arena, const char *expected, const char *found,
                         const Tolerance *tolerance, Map *varying);

/* The sum of the numbers that the first group of `pattern` matches in the file: 0 for none, and NAN
 * if it matches anything but a number. */
double output_sum_matches(const char *path, const regex_t *pattern);
