/* Follows the loudness of a signal with a one-pole filter. */
#include <math.h>

struct follower {
    float level, keep;
};

#ifndef AFTER
void follow(struct follower *f, const float *in, float *out, unsigned frames)
{
    for (unsigned n = 0; n < frames; n++) {
        f->level = f->level * f->keep + (1 - f->keep) * fabsf(in[n]); /* STALL back_end */
        out[n] = f->level;
    }
}
#else
void follow(struct follower *f, const float *in, float *out, unsigned frames)
{
    float level = f->level, keep = f->keep;
    for (unsigned n = 0; n < frames; n++) {
        level = level * keep + (1 - keep) * fabsf(in[n]);
        out[n] = level;
    }
    f->level = level;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1500000 };
static float in[N], out[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        in[i] = (float)draw(2000) - 1000;
}
double run(void)
{
    struct follower f = {0, 0.99F};
    follow(&f, in, out, N);
    return out[N - 1];
}
#endif
