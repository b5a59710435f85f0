#include "base/statistics.h"

#include "base/arena.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double quantile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, by_value);
    double position = fraction * (double)(count - 1);
    double below = values[(size_t)floor(position)], above = values[(size_t)ceil(position)];
    return below + (position - floor(position)) * (above - below);
}

Estimate robust_centre(const double *values, size_t count)
{
    size_t pairs = 0;
    double *means = heap_alloc(count * (count + 1) / 2, sizeof *means), n = (double)count;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            means[pairs++] = (values[i] + values[j]) / 2;
    Estimate centre = {quantile(means, pairs, 0.5), -INFINITY, INFINITY};
    if (count >= FEWEST_FOR_INTERVAL) {
        size_t cut = (size_t)(n * (n + 1) / 4 - 1.96 * sqrt(n * (n + 1) * (2 * n + 1) / 24) - 0.5);
        centre.low = means[cut];
        centre.high = means[pairs - 1 - cut];
    }
    free(means);
    return centre;
}

Estimate bootstrap(double value, Statistic *statistic, const void *context, size_t count,
                   size_t resamples)
{
    double *values = heap_alloc(resamples, sizeof *values);
    size_t *picks = heap_alloc(count, sizeof *picks);
    Random random = {1};
    for (size_t i = 0; i < resamples; i++) {
        for (size_t j = 0; j < count; j++)
            picks[j] = random_below(&random, count);
        values[i] = statistic(context, picks, count);
    }
    Estimate estimate = {value, quantile(values, resamples, 0.025),
                         quantile(values, resamples, 0.975)};
    free(picks);
    free(values);
    return estimate;
}
