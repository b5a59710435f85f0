/* Draws a foliage sprite over a scene, leaving out its transparent palette index. */
#include <stdint.h>

struct sprite {
    const uint8_t *texels;
    int width, height;
    uint8_t transparent;
};

#ifndef AFTER
void draw_sprite(struct sprite s, uint8_t *scene, int pitch)
{
    for (int y = 0; y < s.height; y++) {
        const uint8_t *from = s.texels + y * s.width;
        uint8_t *to = scene + y * pitch;
        for (int x = 0; x < s.width; x++) {
            if (from[x] != s.transparent) /* STALL bad_speculation */
                to[x] = from[x];
        }
    }
}
#else
void draw_sprite(struct sprite s, uint8_t *scene, int pitch)
{
    for (int y = 0; y < s.height; y++) {
        const uint8_t *from = s.texels + y * s.width;
        uint8_t *to = scene + y * pitch;
        for (int x = 0; x < s.width; x++) {
            int mask = -(from[x] != s.transparent);
            to[x] = (uint8_t)((from[x] & mask) | (to[x] & ~mask));
        }
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { W = 1600, H = 1000, PITCH = 1920 };
static uint8_t texels[W * H], scene[PITCH * H];
void prepare(void)
{
    for (int i = 0; i < W * H; i++)
        texels[i] = draw(2) ? (uint8_t)(1 + draw(255)) : 0;
}
double run(void)
{
    draw_sprite((struct sprite){texels, W, H, 0}, scene, PITCH);
    int sum = 0;
    for (int i = 0; i < 500; i++)
        sum += scene[i * 1931];
    return sum;
}
#endif
