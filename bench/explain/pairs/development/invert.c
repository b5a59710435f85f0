/* Inverts a mask of any length. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
void invert(uint8_t *mask, size_t count)
{
    for (size_t i = 0; i < count; i++)
        mask[i] ^= 255; /* STALL retiring */
}
#else
void invert(uint8_t *mask, size_t count)
{
    for (; count >= 16; count -= 16, mask += 16)
        for (size_t i = 0; i < 16; i++)
            mask[i] ^= 255;
    for (size_t i = 0; i < count; i++)
        mask[i] ^= 255;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 8000003 };
static uint8_t mask[N];
void prepare(void)
{
    mask[5] = 9;
}
double run(void)
{
    invert(mask, N);
    return mask[5] + mask[N - 1];
}
#endif
