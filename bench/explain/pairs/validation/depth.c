/* Draws a span of fragments, keeping those nearer than what the depth buffer holds. */
#include <stdint.h>

struct target {
    uint32_t *colour;
    uint16_t *depth;
};

#ifndef AFTER
void draw_span(struct target target, const uint32_t *colour, const uint16_t *depth, int length)
{
    for (int x = 0; x < length; x++) {
        if (depth[x] < target.depth[x]) { /* STALL bad_speculation */
            target.depth[x] = depth[x];
            target.colour[x] = colour[x];
        }
    }
}
#else
void draw_span(struct target target, const uint32_t *colour, const uint16_t *depth, int length)
{
    for (int x = 0; x < length; x++) {
        uint32_t near = depth[x], held = target.depth[x];
        uint32_t mask = -(uint32_t)(near < held);
        target.depth[x] = (uint16_t)((near & mask) | (held & ~mask));
        target.colour[x] = (colour[x] & mask) | (target.colour[x] & ~mask);
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

#include <string.h>

enum { N = 1 << 20 };
static uint32_t screen[N], colour[N];
static uint16_t background[N], buffer[N], depth[N];
void prepare(void)
{
    for (int i = 0; i < N; i++) {
        colour[i] = draw(1 << 24);
        depth[i] = (uint16_t)draw(65536);
        background[i] = (uint16_t)draw(65536);
    }
}
double run(void)
{
    double sum = 0;
    memcpy(buffer, background, sizeof buffer);
    draw_span((struct target){screen, buffer}, colour, depth, N);
    for (int i = 0; i < N; i += 997)
        sum += screen[i];
    return sum;
}
#endif
