#include "blur.h"

void blur(uint8_t *to, const uint8_t *from, int width, int height)
{
    for (int y = 1; y + 1 < height; y++)
        for (int x = 1; x + 1 < width; x++) {
            unsigned sum = 4;
            for (int down = -1; down <= 1; down++)
                for (int right = -1; right <= 1; right++)
                    sum += from[(y + down) * width + x + right];
            to[y * width + x] = (uint8_t)(sum / 9);
        }
}
