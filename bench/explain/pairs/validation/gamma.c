/* Applies a gamma curve to a greyscale image. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
void correct_gamma(const uint8_t *in, uint8_t *out, size_t width, size_t height, double exponent)
{
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            double shade = pow(in[y * width + x] / 255.0, exponent); /* STALL retiring */
            out[y * width + x] = (uint8_t)(shade * 255);
        }
    }
}
#else
void correct_gamma(const uint8_t *in, uint8_t *out, size_t width, size_t height, double exponent)
{
    uint8_t curve[256];
    for (int level = 0; level < 256; level++)
        curve[level] = (uint8_t)(pow(level / 255.0, exponent) * 255);
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            out[y * width + x] = curve[in[y * width + x]];
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { WIDTH = 800, HEIGHT = 600 };
static uint8_t in[WIDTH * HEIGHT], out[WIDTH * HEIGHT];
void prepare(void)
{
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        in[i] = (uint8_t)draw(256);
}
double run(void)
{
    correct_gamma(in, out, WIDTH, HEIGHT, 1 / 2.2);
    return out[0] + out[12345] + out[WIDTH * HEIGHT - 1];
}
#endif
