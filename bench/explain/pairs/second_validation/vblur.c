/* Blurs a grey image vertically with a 1-2-1 kernel. */
#include <stddef.h>
#include <stdint.h>

struct image {
    int width, height, pitch;
    uint8_t *pixels;
};

static inline uint8_t *pixel(const struct image *image, int x, int y)
{
    return image->pixels + (ptrdiff_t)y * image->pitch + x;
}

#ifndef AFTER
void blur_vertical(const struct image *in, struct image *out)
{
    for (int x = 0; x < in->width; x++) {
        for (int y = 1; y < in->height - 1; y++) {
            int above = *pixel(in, x, y - 1), here = *pixel(in, x, y);
            int below = *pixel(in, x, y + 1);                               /* STALL back_end */
            *pixel(out, x, y) = (uint8_t)((above + 2 * here + below) >> 2); /* STALL back_end */
        }
    }
}
#else
void blur_vertical(const struct image *in, struct image *out)
{
    for (int y = 1; y < in->height - 1; y++) {
        for (int x = 0; x < in->width; x++) {
            int above = *pixel(in, x, y - 1), here = *pixel(in, x, y);
            int below = *pixel(in, x, y + 1);
            *pixel(out, x, y) = (uint8_t)((above + 2 * here + below) >> 2);
        }
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { W = 2048, H = 1536 };
static uint8_t source[W * H], target[W * H];
void prepare(void)
{
    for (int i = 0; i < W * H; i++)
        source[i] = (uint8_t)draw(256);
}
double run(void)
{
    struct image in = {W, H, W, source}, out = {W, H, W, target};
    blur_vertical(&in, &out);
    return target[5000] + 256.0 * target[900001];
}
#endif
