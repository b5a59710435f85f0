/* Counts the shades of a picture that has wide flat areas. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
void histogram(const uint8_t *pixels, size_t count, uint32_t counts[256])
{
    for (size_t i = 0; i < count; i++)
        counts[pixels[i]]++; /* STALL back_end */
}
#else
void histogram(const uint8_t *pixels, size_t count, uint32_t counts[256])
{
    uint32_t parts[4][256] = {{0}};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        parts[0][pixels[i]]++;
        parts[1][pixels[i + 1]]++;
        parts[2][pixels[i + 2]]++;
        parts[3][pixels[i + 3]]++;
    }
    for (; i < count; i++)
        parts[0][pixels[i]]++;
    for (int shade = 0; shade < 256; shade++)
        counts[shade] += parts[0][shade] + parts[1][shade] + parts[2][shade] + parts[3][shade];
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1 << 22 };
static uint8_t pixels[N];
static uint32_t counts[256];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        pixels[i] = (uint8_t)(i >> 12);
}
double run(void)
{
    histogram(pixels, N, counts);
    return counts[7];
}
#endif
