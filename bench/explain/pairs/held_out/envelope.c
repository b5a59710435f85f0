/* Follows the loudness of a signal with a one-pole smoother. */
#include <math.h>
#include <stddef.h>

struct follower {
    float level, keep, gain;
};

#ifndef AFTER
void follow(struct follower *f, const float *in, float *out, size_t frames)
{
    for (size_t n = 0; n < frames; n++) {
        float drive = f->gain * fabsf(in[n]);
        f->level = f->keep * f->level + drive; /* STALL back_end */
        out[n] = f->level;
    }
}
#else
void follow(struct follower *f, const float *in, float *out, size_t frames)
{
    float level = f->level, keep = f->keep, gain = f->gain;
    for (size_t n = 0; n < frames; n++) {
        float drive = gain * fabsf(in[n]);
        level = keep * level + drive;
        out[n] = level;
    }
    f->level = level;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 2000000 };
static float in[N], out[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        in[i] = (float)draw(2000) - 1000;
}
double run(void)
{
    struct follower f = {0, 0.99F, 0.01F};
    follow(&f, in, out, N);
    return out[N - 1];
}
#endif
