/* Gives each block of a backup a polynomial fingerprint. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
void fingerprint(const uint8_t *data, size_t blocks, size_t size, uint64_t base, uint64_t *ids)
{
    for (size_t b = 0; b < blocks; b++) {
        const uint8_t *p = data + b * size, *end = p + size;
        uint64_t id = size;
        while (p < end)
            id = id * base + *p++; /* STALL back_end */
        ids[b] = id;
    }
}
#else
void fingerprint(const uint8_t *data, size_t blocks, size_t size, uint64_t base, uint64_t *ids)
{
    uint64_t square = base * base, cube = square * base, fourth = square * square;
    for (size_t b = 0; b < blocks; b++) {
        const uint8_t *p = data + b * size, *end = p + size;
        uint64_t w = 0, x = 0, y = 0, z = size;
        for (; end - p >= 4; p += 4) {
            w = w * fourth + p[0];
            x = x * fourth + p[1];
            y = y * fourth + p[2];
            z = z * fourth + p[3];
        }
        uint64_t id = w * cube + x * square + y * base + z;
        while (p < end)
            id = id * base + *p++;
        ids[b] = id;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { BLOCKS = 1500, SIZE = 4096 };
static uint8_t data[BLOCKS * SIZE];
static uint64_t ids[BLOCKS];
void prepare(void)
{
    for (int i = 0; i < BLOCKS * SIZE; i++)
        data[i] = (uint8_t)draw(256);
}
double run(void)
{
    fingerprint(data, BLOCKS, SIZE, 1099511628211U, ids);
    return (double)((ids[0] ^ ids[BLOCKS - 1]) >> 44);
}
#endif
