/* The energy of one channel of a recording. */
#include <stddef.h>
#include <stdint.h>

enum { CHANNELS = 32 };

#ifndef AFTER
int64_t energy(const int32_t *frames, size_t count, size_t channel)
{
    int64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += frames[i * CHANNELS + channel]; /* STALL back_end */
    return total;
}
#else
int64_t energy(const int32_t *frames, size_t count, size_t channel)
{
    int64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += frames[channel * count + i];
    return total;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 500000 };
static int32_t data[N * CHANNELS];
void prepare(void)
{
    for (int i = 0; i < N * CHANNELS; i++)
        data[i] = 3;
}
double run(void)
{
    return (double)(energy(data, N, 0) + energy(data, N, 20));
}
#endif
