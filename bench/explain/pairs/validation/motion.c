/* Measures how much a video frame differs from the one before it. */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

struct plane {
    const uint8_t *luma;
    int width, height;
    ptrdiff_t pitch;
};

#ifndef AFTER
uint64_t frame_difference(const struct plane *now, const struct plane *before)
{
    uint64_t total = 0;
    for (int y = 0; y < now->height; y++) {
        const uint8_t *a = now->luma + y * now->pitch, *b = before->luma + y * before->pitch;
        int row = 0;
        for (int x = 0; x < now->width; x++) /* STALL retiring */
            row += abs(a[x] - b[x]);         /* STALL retiring */
        total += (uint64_t)row;
    }
    return total;
}
#else
uint64_t frame_difference(const struct plane *now, const struct plane *before)
{
    uint64_t total = 0;
    for (int y = 0; y < now->height; y++) {
        const uint8_t *a = now->luma + y * now->pitch, *b = before->luma + y * before->pitch;
        int row = 0, left = now->width;
        for (; left >= 32; left -= 32, a += 32, b += 32)
            for (int x = 0; x < 32; x++)
                row += abs(a[x] - b[x]);
        for (int x = 0; x < left; x++)
            row += abs(a[x] - b[x]);
        total += (uint64_t)row;
    }
    return total;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { WIDTH = 640, HEIGHT = 360 };
static uint8_t frames[2][WIDTH * HEIGHT];
void prepare(void)
{
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        frames[0][i] = (uint8_t)draw(256);
        frames[1][i] = (uint8_t)draw(256);
    }
}
double run(void)
{
    struct plane now = {frames[0], WIDTH, HEIGHT, WIDTH},
                 before = {frames[1], WIDTH, HEIGHT, WIDTH};
    uint64_t sum = 0;
    for (int i = 0; i < 40; i++)
        sum += frame_difference(&now, &before);
    return (double)sum;
}
#endif
