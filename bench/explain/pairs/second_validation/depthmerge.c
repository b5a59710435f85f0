/* Merges a rendered layer into a frame by depth. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct layer {
    int32_t *depth;
    uint32_t *colour;
    size_t pixels;
};

#ifndef AFTER
void merge_layer(struct layer *frame, const struct layer *layer)
{
    for (size_t p = 0; p < frame->pixels; p++) {
        if (layer->depth[p] < frame->depth[p]) { /* STALL bad_speculation */
            frame->depth[p] = layer->depth[p];
            frame->colour[p] = layer->colour[p];
        }
    }
}
#else
void merge_layer(struct layer *frame, const struct layer *layer)
{
    for (size_t p = 0; p < frame->pixels; p++) {
        int32_t mine = frame->depth[p], theirs = layer->depth[p];
        uint32_t nearer = -(uint32_t)(theirs < mine);
        frame->depth[p] = theirs < mine ? theirs : mine;
        frame->colour[p] = (layer->colour[p] & nearer) | (frame->colour[p] & ~nearer);
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1280 * 720 };
static int32_t base[N], depth[2][N];
static uint32_t colour[2][N];
void prepare(void)
{
    for (int i = 0; i < N; i++) {
        base[i] = (int32_t)draw(9999);
        depth[1][i] = (int32_t)draw(9999);
        colour[1][i] = draw(1 << 24);
    }
}
double run(void)
{
    struct layer frame = {depth[0], colour[0], N}, layer = {depth[1], colour[1], N};
    memcpy(depth[0], base, sizeof base);
    merge_layer(&frame, &layer);
    double sum = 0;
    for (int i = 0; i < 100; i++)
        sum += colour[0][i];
    return sum;
}
#endif
