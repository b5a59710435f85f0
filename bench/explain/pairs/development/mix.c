/* Mixes two blocks of sound. */
#include <stddef.h>
#include <stdint.h>

enum { BLOCK = 1024 };

#ifndef AFTER
void mix(int16_t *out, const int16_t *left, const int16_t *right)
{
    for (int i = 0; i < BLOCK; i++)
        out[i] = (int16_t)(left[i] + right[i]); /* STALL retiring */
}
#else
void mix(int16_t *restrict out, const int16_t *left, const int16_t *right)
{
    for (int i = 0; i < BLOCK; i++)
        out[i] = (int16_t)(left[i] + right[i]);
}
#endif

#ifdef DRIVER
#include "pair.h"

static int16_t out[BLOCK], left[BLOCK], right[BLOCK];
void prepare(void)
{
    for (int i = 0; i < BLOCK; i++)
        left[i] = right[i] = (int16_t)i;
}
double run(void)
{
    for (int i = 0; i < 10000; i++)
        mix(out, left, right);
    return out[50];
}
#endif
