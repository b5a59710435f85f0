/* Turns a photograph a quarter turn clockwise. */
#include <stddef.h>
#include <stdint.h>

struct photo {
    size_t width, height;
    uint32_t *pixels;
};

#ifndef AFTER
void turn_clockwise(const struct photo *from, struct photo *to)
{
    to->width = from->height;
    to->height = from->width;
    const uint32_t *pixel = from->pixels;
    for (size_t y = 0; y < from->height; y++)
        for (size_t x = 0; x < from->width; x++)
            to->pixels[x * to->width + (to->width - 1 - y)] = *pixel++; /* STALL back_end */
}
#else
enum { TILE = 16 };

void turn_clockwise(const struct photo *from, struct photo *to)
{
    size_t width = from->width, height = from->height;
    to->width = height;
    to->height = width;
    for (size_t top = 0; top < height; top += TILE) {
        size_t bottom = top + TILE < height ? top + TILE : height;
        for (size_t left = 0; left < width; left += TILE) {
            size_t right = left + TILE < width ? left + TILE : width;
            for (size_t x = left; x < right; x++)
                for (size_t y = top; y < bottom; y++)
                    to->pixels[x * height + (height - 1 - y)] = from->pixels[y * width + x];
        }
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { WIDTH = 2000, HEIGHT = 1536 };
static uint32_t landscape[WIDTH * HEIGHT], upright[WIDTH * HEIGHT];
void prepare(void)
{
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        landscape[i] = draw(1 << 24);
}
double run(void)
{
    struct photo from = {WIDTH, HEIGHT, landscape}, to = {0, 0, upright};
    turn_clockwise(&from, &to);
    return (double)upright[0] + upright[123456] + upright[WIDTH * HEIGHT - 1];
}
#endif
