/* Turns a photograph a quarter turn clockwise. */
#include <stdint.h>

#ifndef AFTER
void turn_clockwise(uint32_t *dst, const uint32_t *src, int width, int height)
{
    for (int y = 0; y < height; y++) {
        int column = height - 1 - y;
        for (int x = 0; x < width; x++)
            dst[x * height + column] = src[y * width + x]; /* STALL back_end */
    }
}
#else
void turn_clockwise(uint32_t *dst, const uint32_t *src, int width, int height)
{
    enum { TILE = 32 };
    for (int x0 = 0; x0 < width; x0 += TILE)
        for (int y0 = 0; y0 < height; y0 += TILE) {
            int x1 = x0 + TILE < width ? x0 + TILE : width;
            int y1 = y0 + TILE < height ? y0 + TILE : height;
            for (int x = x0; x < x1; x++)
                for (int y = y0; y < y1; y++)
                    dst[x * height + height - 1 - y] = src[y * width + x];
        }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { W = 2000, H = 2048 };
static uint32_t photo[W * H], turned[W * H];
void prepare(void)
{
    for (int i = 0; i < W * H; i++)
        photo[i] = draw(1 << 24);
}
double run(void)
{
    turn_clockwise(turned, photo, W, H);
    return (double)turned[12345] + turned[3000001];
}
#endif
