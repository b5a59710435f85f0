/* Applies a display's gamma and brightness to an eight-bit image. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

struct display {
    double gamma, brightness;
};

#ifndef AFTER
void correct(const struct display *d, const uint8_t *in, uint8_t *out, size_t samples)
{
    for (size_t i = 0; i < samples; i++) {
        double level = in[i] * (1.0 / 255);
        double light = pow(level, d->gamma); /* STALL retiring */
        out[i] = (uint8_t)(255 * d->brightness * light + 0.5);
    }
}
#else
void correct(const struct display *d, const uint8_t *in, uint8_t *out, size_t samples)
{
    uint8_t curve[256];
    for (int v = 0; v < 256; v++)
        curve[v] = (uint8_t)(255 * d->brightness * pow(v * (1.0 / 255), d->gamma) + 0.5);
    for (size_t i = 0; i < samples; i++)
        out[i] = curve[in[i]];
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 640 * 480 * 3 };
static uint8_t in[N], out[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        in[i] = (uint8_t)draw(256);
}
double run(void)
{
    struct display d = {2.2, 0.9};
    correct(&d, in, out, N);
    int sum = 0;
    for (int i = 0; i < N; i += 2003)
        sum += out[i];
    return sum;
}
#endif
