/* Applies a gamma curve to an eight-bit image. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
void apply_gamma(const uint8_t *in, uint8_t *out, size_t size, double exponent)
{
    for (size_t i = 0; i < size; i++) {
        double linear = in[i] / 255.0;
        double curved = pow(linear, exponent); /* STALL retiring */
        out[i] = (uint8_t)(curved * 255);
    }
}
#else
void apply_gamma(const uint8_t *in, uint8_t *out, size_t size, double exponent)
{
    uint8_t curve[256];
    for (int v = 0; v < 256; v++)
        curve[v] = (uint8_t)(pow(v / 255.0, exponent) * 255);
    for (size_t i = 0; i < size; i++)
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
    apply_gamma(in, out, N, 2.2);
    return out[1] + 256.0 * out[N - 1];
}
#endif
