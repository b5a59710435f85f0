/* Scales weights so that they add up to 1. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
void normalize(double *weights, int count, double total)
{
    for (int i = 0; i < count; i++)
        weights[i] /= total; /* STALL back_end */
}
#else
void normalize(double *weights, int count, double total)
{
    double scale = 1 / total;
    for (int i = 0; i < count; i++)
        weights[i] *= scale;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 10000 };
static double weights[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        weights[i] = i + 1;
}
double run(void)
{
    for (int i = 0; i < 300; i++)
        normalize(weights, N, i % 2 ? 1.7 : 1 / 1.7);
    return weights[9];
}
#endif
