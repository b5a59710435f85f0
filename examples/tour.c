/* The program of docs/tour.md: it looks for the brightest column of a noisy image. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 4096, HEIGHT = 2048, FRAMES = 8 };

void expose(uint16_t *image, size_t count, uint32_t seed)
{
    for (size_t i = 0; i < count; i++)
        image[i] = (uint16_t)(((uint32_t)i + seed) * 2654435761U >> 20);
}

void sum_columns(const uint16_t *image, size_t width, size_t height, uint32_t *sums)
{
    for (size_t x = 0; x < width; x++)
        for (size_t y = 0; y < height; y++)
            sums[x] += image[y * width + x];
}

int main(void)
{
    static uint16_t image[WIDTH * HEIGHT];
    static uint32_t sums[WIDTH];
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        expose(image, (size_t)WIDTH * HEIGHT, frame);
        sum_columns(image, WIDTH, HEIGHT, sums);
    }
    size_t brightest = 0;
    for (size_t x = 1; x < WIDTH; x++)
        brightest = sums[x] > sums[brightest] ? x : brightest;
    printf("column %zu has %u\n", brightest, (unsigned)sums[brightest]);
    return EXIT_SUCCESS;
}
