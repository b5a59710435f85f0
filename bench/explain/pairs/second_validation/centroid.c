/* Finds the centre of mass of a heat map. */
#include <stdint.h>

struct centre {
    int64_t x, y, mass;
};

#ifndef AFTER
struct centre heat_centre(const uint8_t *heat, long width, long height)
{
    struct centre c = {0, 0, 0};
    for (long cell = 0; cell < width * height; cell++) {
        long y = cell / width, x = cell % width; /* STALL back_end */
        c.x += x * heat[cell];
        c.y += y * heat[cell];
        c.mass += heat[cell];
    }
    return c;
}
#else
struct centre heat_centre(const uint8_t *heat, long width, long height)
{
    struct centre c = {0, 0, 0};
    for (long y = 0; y < height; y++, heat += width) {
        int64_t row = 0;
        for (long x = 0; x < width; x++) {
            c.x += x * heat[x];
            row += heat[x];
        }
        c.y += y * row;
        c.mass += row;
    }
    return c;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { W = 1920, H = 1080 };
static uint8_t heat[W * H];
void prepare(void)
{
    for (int i = 0; i < W * H; i++)
        heat[i] = (uint8_t)draw(256);
}
double run(void)
{
    struct centre c = heat_centre(heat, W, H);
    return (double)(c.x + c.y) / (double)c.mass;
}
#endif
