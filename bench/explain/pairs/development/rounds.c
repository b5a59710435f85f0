/* Stirs four words, with a thousand rounds written out. */
#include <stddef.h>
#include <stdint.h>

#define STIR(x, y)                                                                                 \
    (x) += 0x1e3779b9;                                                                             \
    (y) ^= 0x7f4a7c15;                                                                             \
    __asm__("" : "+r"(x), "+r"(y));
#define ROUND STIR(a, b) STIR(c, d) STIR(b, a) STIR(d, c)
#define TIMES_4(code) code code code code
#define TIMES_16(code) TIMES_4(TIMES_4(code))

#ifndef AFTER
uint64_t stir(uint64_t a, uint64_t b, uint64_t c, uint64_t d, size_t blocks)
{
    for (size_t i = 0; i < blocks; i++) {  /* STALL front_end */
        TIMES_4(TIMES_16(TIMES_16(ROUND))) /* STALL front_end */
    }
    return a ^ b ^ c ^ d;
}
#else
uint64_t stir(uint64_t a, uint64_t b, uint64_t c, uint64_t d, size_t blocks)
{
    for (size_t i = 0; i < 64 * blocks; i++) {
        TIMES_16(ROUND)
    }
    return a ^ b ^ c ^ d;
}
#endif

#ifdef DRIVER
#include "pair.h"

void prepare(void)
{
}
double run(void)
{
    return (double)stir(1, 2, 3, 4, 3000);
}
#endif
