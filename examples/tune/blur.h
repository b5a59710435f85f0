#pragma once

#include <stdint.h>

/* Each pixel of `to`, but for the border, becomes the mean of the nine around it in `from`. */
void blur(uint8_t *to, const uint8_t *from, int width, int height);
