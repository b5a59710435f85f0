/* Finds the root-mean-square anomaly of each tide gauge in a table with one row per reading. */
#include <math.h>
#include <stddef.h>

#ifndef AFTER
void gauge_rms(const float *levels, const float *datum, size_t readings, size_t gauges, float *rms)
{
    for (size_t g = 0; g < gauges; g++) {
        float energy = 0;
        for (size_t r = 0; r < readings; r++) {
            float anomaly = levels[r * gauges + g] - datum[g]; /* STALL back_end */
            energy += anomaly * anomaly;
        }
        rms[g] = sqrtf(energy / (float)readings);
    }
}
#else
void gauge_rms(const float *levels, const float *datum, size_t readings, size_t gauges, float *rms)
{
    for (size_t g = 0; g < gauges; g++)
        rms[g] = 0;
    for (size_t r = 0; r < readings; r++) {
        for (size_t g = 0; g < gauges; g++) {
            float anomaly = levels[r * gauges + g] - datum[g];
            rms[g] += anomaly * anomaly;
        }
    }
    for (size_t g = 0; g < gauges; g++)
        rms[g] = sqrtf(rms[g] / (float)readings);
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { R = 3000, G = 1536 };
static float levels[R * G], datum[G], rms[G];
void prepare(void)
{
    for (int i = 0; i < R * G; i++)
        levels[i] = (float)draw(500);
    for (int g = 0; g < G; g++)
        datum[g] = (float)draw(300);
}
double run(void)
{
    gauge_rms(levels, datum, R, G, rms);
    return rms[0] + rms[G / 2] + rms[G - 1];
}
#endif
