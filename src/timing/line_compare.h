/* Looking through what a run wrote, a line at a time, so that it may be of any size. */
#pragma once

#include "base/error.h"
#include "base/map.h"

#include <regex.h>

/* What two outputs may differ in. */
typedef struct {
    double relative;
    regex_t patterns[2]; /* of lines that are passed over */
    size_t pattern_count;
} Tolerance;

/* Adds a POSIX extended expression, which errors call `option`. The owner calls tolerance_free. */
const regex_t *tolerance_ignore(Tolerance *tolerance, const char *option, const char *pattern,
                                Error *error);
void tolerance_free(Tolerance *tolerance);

/* NULL if the files agree. Otherwise, where and how they first differ. The lines of `expected`
 * whose numbers are keys of `varying` may be anything. */
const char *lines_differ(Arena *arena, const char *expected, const char *found,
                         const Tolerance *tolerance, const Map *varying);
/* Adds the lines that differ to `varying`. Returns false if the files cannot be compared around
 * those: they differ in their number of lines, or in too many. */
bool lines_find_varying(Arena *arena, const char *expected, const char *found,
                        const Tolerance *tolerance, Map *varying);

/* The sum of the numbers that the first group of `pattern` matches in the file: 0 for none, and NAN
 * if it matches anything but a number. */
double lines_sum(const char *path, const regex_t *pattern);
