/* Regroups a radar's echoes from pulse order to range order, applying a window. */
#include <stddef.h>

struct echo {
    float re, im;
};

#ifndef AFTER
void corner_turn(const struct echo *by_pulse, const float *window, size_t pulses, size_t ranges,
                 struct echo *by_range)
{
    for (size_t p = 0; p < pulses; p++) {
        float weight = window[p];
        for (size_t r = 0; r < ranges; r++) {
            struct echo e = by_pulse[p * ranges + r];
            e.re *= weight;
            e.im *= weight;
            by_range[r * pulses + p] = e; /* STALL back_end */
        }
    }
}
#else
void corner_turn(const struct echo *by_pulse, const float *window, size_t pulses, size_t ranges,
                 struct echo *by_range)
{
    for (size_t first = 0; first < pulses; first += 32) {
        size_t end = first + 32 < pulses ? first + 32 : pulses;
        for (size_t near = 0; near < ranges; near += 8) {
            size_t far = near + 8 < ranges ? near + 8 : ranges;
            for (size_t r = near; r < far; r++) {
                for (size_t p = first; p < end; p++) {
                    struct echo e = by_pulse[p * ranges + r];
                    by_range[r * pulses + p] = (struct echo){window[p] * e.re, window[p] * e.im};
                }
            }
        }
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { PULSES = 1024, RANGES = 2000, N = PULSES * RANGES };
static struct echo by_pulse[N], by_range[N];
static float window[PULSES];
void prepare(void)
{
    for (int p = 0; p < PULSES; p++)
        window[p] = 0.001F * (float)(1 + draw(1000));
    for (int i = 0; i < N; i++)
        by_pulse[i] = (struct echo){(float)draw(4096), (float)draw(4096)};
}
double run(void)
{
    corner_turn(by_pulse, window, PULSES, RANGES, by_range);
    return by_range[54321].re + by_range[N - 2].im;
}
#endif
