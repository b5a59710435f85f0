/* Projects a CT volume along its depth, keeping the densest voxel of each ray. */
#include <stddef.h>
#include <stdint.h>

struct volume {
    const int16_t *voxels;
    int width, height, depth;
};

static inline size_t offset(const struct volume *v, int x, int y, int z)
{
    return ((size_t)z * v->height + y) * v->width + x;
}

#ifndef AFTER
void project(const struct volume *v, int16_t *image)
{
    for (int y = 0; y < v->height; y++) {
        for (int x = 0; x < v->width; x++) {
            int16_t densest = INT16_MIN;
            for (int z = 0; z < v->depth; z++) {
                int16_t density = v->voxels[offset(v, x, y, z)]; /* STALL back_end */
                densest = density > densest ? density : densest;
            }
            image[y * v->width + x] = densest;
        }
    }
}
#else
void project(const struct volume *v, int16_t *image)
{
    for (int i = 0; i < v->width * v->height; i++)
        image[i] = INT16_MIN;
    for (int z = 0; z < v->depth; z++) {
        for (int y = 0; y < v->height; y++) {
            int16_t *row = image + y * v->width;
            for (int x = 0; x < v->width; x++) {
                int16_t density = v->voxels[offset(v, x, y, z)];
                row[x] = density > row[x] ? density : row[x];
            }
        }
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { W = 256, H = 128, D = 160 };
static int16_t voxels[W * H * D], image[W * H];
void prepare(void)
{
    for (int i = 0; i < W * H * D; i++)
        voxels[i] = (int16_t)((int)draw(4000) - 1000);
}
double run(void)
{
    struct volume v = {voxels, W, H, D};
    project(&v, image);
    return image[0] + image[777] + image[W * H - 1];
}
#endif
