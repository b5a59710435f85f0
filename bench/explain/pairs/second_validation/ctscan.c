/* Masks the voxels of a scan that are as dense as bone. */
#include <stddef.h>
#include <stdint.h>

struct volume {
    size_t nx, ny, nz;
    const int16_t *density;
};

#ifndef AFTER
size_t mask_bone(const struct volume *v, int16_t level, uint8_t *mask)
{
    size_t count = 0;
    for (size_t x = 0; x < v->nx; x++)
        for (size_t y = 0; y < v->ny; y++)
            for (size_t z = 0; z < v->nz; z++) {
                size_t at = (z * v->ny + y) * v->nx + x;
                uint8_t is_bone = v->density[at] >= level; /* STALL back_end */
                mask[at] = is_bone;                        /* STALL back_end */
                count += is_bone;
            }
    return count;
}
#else
size_t mask_bone(const struct volume *v, int16_t level, uint8_t *mask)
{
    size_t count = 0;
    for (size_t z = 0; z < v->nz; z++)
        for (size_t y = 0; y < v->ny; y++)
            for (size_t x = 0; x < v->nx; x++) {
                size_t at = (z * v->ny + y) * v->nx + x;
                uint8_t is_bone = v->density[at] >= level;
                mask[at] = is_bone;
                count += is_bone;
            }
    return count;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { X = 192, Y = 192, Z = 96, N = X * Y * Z };
static int16_t density[N];
static uint8_t mask[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        density[i] = (int16_t)draw(2000);
}
double run(void)
{
    struct volume v = {X, Y, Z, density};
    return (double)mask_bone(&v, 700, mask);
}
#endif
