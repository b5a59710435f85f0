/* Fades from one track to another over a period of audio. */
enum { PERIOD = 1024 };

#ifndef AFTER
void crossfade(float *out, const float *leaving, const float *entering, const float *ramp,
               float volume)
{
    for (int i = 0; i < PERIOD; i++) {                                   /* STALL retiring */
        float blend = leaving[i] + ramp[i] * (entering[i] - leaving[i]); /* STALL retiring */
        out[i] = blend * volume;                                         /* STALL retiring */
    }
}
#else
void crossfade(float *restrict out, const float *leaving, const float *entering, const float *ramp,
               float volume)
{
    for (int i = 0; i < PERIOD; i++) {
        float blend = leaving[i] + ramp[i] * (entering[i] - leaving[i]);
        out[i] = blend * volume;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

static float out[PERIOD], leaving[PERIOD], entering[PERIOD], ramp[PERIOD];
void prepare(void)
{
    for (int i = 0; i < PERIOD; i++) {
        leaving[i] = (float)draw(1000);
        entering[i] = (float)draw(1000);
        ramp[i] = (float)i / PERIOD;
    }
}
double run(void)
{
    for (int i = 0; i < 8000; i++)
        crossfade(out, leaving, entering, ramp, 0.8F);
    return out[1] + out[PERIOD / 2] + out[PERIOD - 1];
}
#endif
