/* Silences the samples that are quieter than a threshold. */
#include <stdint.h>
#include <string.h>

enum { SAMPLES = 1 << 20 };
int16_t take[SAMPLES];

#ifndef AFTER
void gate_take(int threshold)
{
    for (int i = 0; i < SAMPLES; i++) {
        int level = take[i] < 0 ? -take[i] : take[i];
        if (level < threshold) /* STALL bad_speculation */
            take[i] = 0;
    }
}
#else
void gate_take(int threshold)
{
    for (int i = 0; i < SAMPLES; i++) {
        int level = take[i] < 0 ? -take[i] : take[i];
        take[i] = (int16_t)(take[i] & -(level >= threshold));
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

static int16_t original[SAMPLES];
void prepare(void)
{
    for (int i = 0; i < SAMPLES; i++)
        original[i] = (int16_t)((int)draw(2000) - 1000);
}
double run(void)
{
    memcpy(take, original, sizeof take);
    gate_take(500);
    double sum = 0;
    for (int i = 0; i < 100; i++)
        sum += take[i];
    return sum;
}
#endif
