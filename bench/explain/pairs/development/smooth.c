/* Smooths a signal in place, and keeps a copy. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
void smooth(float *signal, float *copy, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        copy[i] = signal[i];
        signal[i] += 0.5F * signal[i - 1]; /* STALL back_end */
    }
}
#else
void smooth(float *signal, float *copy, size_t count)
{
    float last = signal[0];
    for (size_t i = 1; i < count; i++) {
        copy[i] = signal[i];
        signal[i] = last = signal[i] + 0.5F * last;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1 << 20 };
static float signal[N], copy[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        signal[i] = (float)draw(9) + 1;
}
double run(void)
{
    smooth(signal, copy, N);
    return signal[999];
}
#endif
