/* Draws a one-bit stencil and counts the inked pixels. */
#include <stdint.h>

#ifndef AFTER
unsigned draw_stencil(const uint8_t *bits, unsigned bytes, uint16_t ink, uint16_t *out)
{
    unsigned inked = 0;
    while (bytes--) {
        uint8_t byte = *bits++;
        for (unsigned mask = 0x80; mask; mask >>= 1, out++) {
            if (byte & mask) { /* STALL bad_speculation */
                *out = ink;
                inked++;
            }
        }
    }
    return inked;
}
#else
unsigned draw_stencil(const uint8_t *bits, unsigned bytes, uint16_t ink, uint16_t *out)
{
    unsigned inked = 0;
    while (bytes--) {
        uint8_t byte = *bits++;
        for (int shift = 7; shift >= 0; shift--, out++) {
            unsigned bit = byte >> shift & 1;
            *out ^= (uint16_t)((*out ^ ink) & -bit);
            inked += bit;
        }
    }
    return inked;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 200000 };
static uint8_t bits[N];
static uint16_t screen[8 * N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        bits[i] = (uint8_t)draw(256);
}
double run(void)
{
    return draw_stencil(bits, N, 0xf800, screen);
}
#endif
