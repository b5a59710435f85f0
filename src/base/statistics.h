/* Summaries of a list of numbers. */
#pragma once

#include <stddef.h>

/* Sorts `values`, of which there must be some, and interpolates between the two that are nearest to
 * `fraction`. With 0.5 that is the median. */
double quantile(double *values, size_t count, double fraction);

/* Moves the running mean of `count` values to include the last, `value`. */
static inline void mean_include(double *mean, double value, size_t count)
{
    *mean += (value - *mean) / (double)count;
}

enum { FEWEST_FOR_INTERVAL = 6 };

typedef struct {
    double value, low, high;
} Estimate;

/* The centre of `values` after Hodges and Lehmann, with Wilcoxon's 95% interval. A few wild values
 * hardly move it. With fewer than FEWEST_FOR_INTERVAL values the interval is endless. */
Estimate robust_centre(const double *values, size_t count);

/* A statistic of the groups whose indices are in `picks`. An index may repeat. */
typedef double Statistic(const void *context, const size_t *picks, size_t count);

/* `value` with its 95% percentile-bootstrap interval, from `resamples` resamples of `count` groups.
 * The seed is fixed, so calls with the same `count` see the same resamples. */
Estimate bootstrap(double value, Statistic *statistic, const void *context, size_t count,
                   size_t resamples);
