/* Keeps the readings above a limit. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
size_t filter(const int *readings, size_t count, int limit, int *kept)
{
    size_t k = 0;
    for (size_t i = 0; i < count; i++)
        if (readings[i] > limit) /* STALL bad_speculation */
            kept[k++] = readings[i];
    return k;
}
#else
size_t filter(const int *readings, size_t count, int limit, int *kept)
{
    size_t k = 0;
    for (size_t i = 0; i < count; i++) {
        int reading = readings[i];
        kept[k] = reading;
        k += reading > limit;
    }
    return k;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1 << 20 };
static int readings[N], kept[N + 1];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        readings[i] = (int)draw(1000);
}
double run(void)
{
    return (double)filter(readings, N, 500, kept);
}
#endif
