/* Mixes two blocks of audio into a bus. */

enum { BLOCK = 512 };

#ifndef AFTER
void mix_block(float *bus, const float *a, const float *b, float fade)
{
    float rest = 1 - fade;
    for (int i = 0; i < BLOCK; i++) {
        bus[i] = a[i] * rest + b[i] * fade; /* STALL retiring */
    }
}
#else
void mix_block(float *restrict bus, const float *restrict a, const float *restrict b, float fade)
{
    float rest = 1 - fade;
    for (int i = 0; i < BLOCK; i++) {
        bus[i] = a[i] * rest + b[i] * fade;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

static float bus[BLOCK], a[BLOCK], b[BLOCK];
void prepare(void)
{
    for (int i = 0; i < BLOCK; i++) {
        a[i] = (float)draw(1000);
        b[i] = (float)draw(1000);
    }
}
double run(void)
{
    double sum = 0;
    for (int i = 0; i < 20000; i++) {
        mix_block(bus, a, b, (float)i / 20000);
        sum += bus[i % BLOCK];
    }
    return sum;
}
#endif
