/* Adds up a price series' gains and losses for its relative strength. */
#include <math.h>
#include <stddef.h>

#ifndef AFTER
double relative_strength(const double *close, size_t ticks)
{
    double gains = 0, losses = 0;
    for (size_t t = 1; t < ticks; t++) {
        double change = close[t] - close[t - 1];
        if (change > 0) /* STALL bad_speculation */
            gains += change;
        else
            losses -= change;
    }
    return 100 * gains / (gains + losses);
}
#else
double relative_strength(const double *close, size_t ticks)
{
    double gains = 0, losses = 0;
    for (size_t t = 1; t < ticks; t++) {
        double change = close[t] - close[t - 1], size = fabs(change);
        gains += size + change;
        losses += size - change;
    }
    return 100 * gains / (gains + losses);
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1000000 };
static double prices[N];
void prepare(void)
{
    prices[0] = 5000;
    for (int i = 1; i < N; i++)
        prices[i] = prices[i - 1] + (draw(201) - 100.0) / 100;
}
double run(void)
{
    return relative_strength(prices, N);
}
#endif
