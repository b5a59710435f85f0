/* Adds an echo to a signal through a circular delay line. */
#include <stddef.h>

struct delay {
    float *line;
    size_t length, position;
};

#ifndef AFTER
void add_echo(struct delay *d, const float *in, float *out, size_t frames)
{
    size_t at = d->position;
    for (size_t n = 0; n < frames; n++) {
        float wet = in[n] + 0.5F * d->line[at];
        d->line[at] = wet;
        out[n] = wet;
        at = (at + 1) % d->length; /* STALL back_end */
    }
    d->position = at;
}
#else
void add_echo(struct delay *d, const float *in, float *out, size_t frames)
{
    size_t at = d->position;
    for (size_t n = 0; n < frames; n++) {
        float wet = in[n] + 0.5F * d->line[at];
        d->line[at] = wet;
        out[n] = wet;
        if (++at == d->length)
            at = 0;
    }
    d->position = at;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1200000, LENGTH = 4410 };
static float in[N], out[N], line[LENGTH];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        in[i] = (float)draw(1000);
}
double run(void)
{
    struct delay d = {line, LENGTH, 0};
    add_echo(&d, in, out, N);
    return out[N - 1];
}
#endif
