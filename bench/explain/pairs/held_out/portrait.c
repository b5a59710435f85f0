/* Turns a camera frame a quarter turn clockwise and makes it opaque. */
#include <stddef.h>
#include <stdint.h>

struct frame {
    uint32_t *pixels;
    size_t width, height;
};

#ifndef AFTER
void turn_clockwise(const struct frame *from, struct frame *to)
{
    size_t w = from->width, h = from->height;
    for (size_t y = 0; y < h; y++) {
        for (size_t x = 0; x < w; x++) {
            uint32_t pixel = from->pixels[y * w + x] | 0xFF000000U;
            to->pixels[x * h + (h - 1 - y)] = pixel; /* STALL back_end */
        }
    }
    to->width = h;
    to->height = w;
}
#else
void turn_clockwise(const struct frame *from, struct frame *to)
{
    size_t w = from->width, h = from->height;
    for (size_t top = 0; top < h; top += 16) {
        size_t bottom = top + 16 < h ? top + 16 : h;
        for (size_t left = 0; left < w; left += 16) {
            size_t right = left + 16 < w ? left + 16 : w;
            for (size_t x = left; x < right; x++)
                for (size_t y = top; y < bottom; y++)
                    to->pixels[x * h + (h - 1 - y)] = from->pixels[y * w + x] | 0xFF000000U;
        }
    }
    to->width = h;
    to->height = w;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { W = 2560, H = 1024 };
static uint32_t sensor[W * H], screen[W * H];
void prepare(void)
{
    for (int i = 0; i < W * H; i++)
        sensor[i] = draw(1 << 24);
}
double run(void)
{
    struct frame from = {sensor, W, H}, to = {screen, 0, 0};
    turn_clockwise(&from, &to);
    return (screen[4321] & 0xFFFF) + (screen[W * H - 1] & 0xFFFF);
}
#endif
