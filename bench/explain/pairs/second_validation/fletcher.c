/* Computes the Fletcher checksum of a firmware image. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
uint32_t fletcher(const uint16_t *words, size_t count)
{
    uint32_t low = 0, high = 0;
    while (count--) {
        low = (low + *words++) % 65535; /* STALL back_end */
        high = (high + low) % 65535;    /* STALL back_end */
    }
    return high << 16 | low;
}
#else
uint32_t fletcher(const uint16_t *words, size_t count)
{
    uint64_t low = 0, high = 0;
    while (count) {
        size_t block = count < 65536 ? count : 65536;
        for (count -= block; block; block--) {
            low += *words++;
            high += low;
        }
        low %= 65535;
        high %= 65535;
    }
    return (uint32_t)(high << 16 | low);
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 2500000 };
static uint16_t words[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        words[i] = (uint16_t)draw(65536);
}
double run(void)
{
    return fletcher(words, N);
}
#endif
