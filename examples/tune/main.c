/* A program to try `perfcast tune` on: blurs a picture PASSES times, and prints its histogram. */
#include "blur.h"

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 640, HEIGHT = 400, PIXELS = WIDTH * HEIGHT };
static uint8_t pictures[2][PIXELS];

int main(int count, char **arguments)
{
    long passes = count > 1 ? strtol(arguments[1], NULL, 10) : 100, histogram[8] = {0};
    for (unsigned i = 0; i < PIXELS; i++)
        pictures[0][i] = (uint8_t)(i % WIDTH * (i / WIDTH) >> 8);
    for (long pass = 0; pass < passes; pass++) {
        uint8_t *next = pictures[(pass + 1) % 2];
        blur(next, pictures[pass % 2], WIDTH, HEIGHT);
        for (int i = 0; i < PIXELS; i += 16)
            histogram[next[i] / 32]++;
    }
    for (int i = 0; i < 8; i++)
        printf("%3d: %ld\n", 32 * i, histogram[i]);
    return 0;
}
