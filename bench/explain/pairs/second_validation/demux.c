/* Splits frames from an electrode array into a trace for each channel. */
#include <stddef.h>

struct recording {
    unsigned channels, frames;
    const float *samples;
};

#ifndef AFTER
void split_channels(const struct recording *rec, const float *gain, float *traces)
{
    const float *in = rec->samples;
    for (size_t f = 0; f < rec->frames; f++) {
        for (size_t c = 0; c < rec->channels; c++) {
            float volts = *in++ * gain[c];
            traces[c * rec->frames + f] = volts; /* STALL back_end */
        }
    }
}
#else
void split_channels(const struct recording *rec, const float *gain, float *traces)
{
    for (size_t start = 0; start < rec->frames; start += 64) {
        size_t end = start + 64 < rec->frames ? start + 64 : rec->frames;
        for (size_t c = 0; c < rec->channels; c++)
            for (size_t f = start; f < end; f++)
                traces[c * rec->frames + f] = rec->samples[f * rec->channels + c] * gain[c];
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { C = 384, F = 8192 };
static float samples[C * F], traces[C * F], gain[C];
void prepare(void)
{
    for (int i = 0; i < C * F; i++)
        samples[i] = (float)draw(4096);
    for (int i = 0; i < C; i++)
        gain[i] = 1 + (float)draw(10) / 100;
}
double run(void)
{
    struct recording rec = {C, F, samples};
    split_channels(&rec, gain, traces);
    return traces[999] + traces[2000003];
}
#endif
