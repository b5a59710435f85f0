/* Brightens an image that a struct describes. */
#include <stddef.h>
#include <stdint.h>

struct image {
    int width, height;
    float *pixels;
};

static inline float *at(const struct image *image, int x, int y)
{
    return &image->pixels[y * image->width + x];
}

#ifndef AFTER
void brighten(struct image *image, float amount)
{
    for (int x = 0; x < image->width; x++)
        for (int y = 0; y < image->height; y++)
            *at(image, x, y) += amount; /* STALL back_end */
}
#else
void brighten(struct image *image, float amount)
{
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            *at(image, x, y) += amount;
}
#endif

#ifdef DRIVER
#include "pair.h"

static struct image picture = {2560, 1440, NULL};
void prepare(void)
{
    picture.pixels = calloc(2560 * 1440, sizeof(float));
}
double run(void)
{
    brighten(&picture, 2);
    return picture.pixels[77];
}
#endif
