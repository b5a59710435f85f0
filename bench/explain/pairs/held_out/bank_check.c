/* Computes the check residue of long account numbers for a given modulus. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
void residues(const char *digits, size_t accounts, size_t width, uint32_t modulus, uint32_t *out)
{
    for (size_t a = 0; a < accounts; a++) {
        const char *number = digits + a * width;
        uint64_t rest = 0;
        for (size_t i = 0; i < width; i++) {
            uint64_t digit = (uint64_t)(number[i] - '0');
            rest = (rest * 10 + digit) % modulus; /* STALL back_end */
        }
        out[a] = (uint32_t)rest;
    }
}
#else
void residues(const char *digits, size_t accounts, size_t width, uint32_t modulus, uint32_t *out)
{
    for (size_t a = 0; a < accounts; a++) {
        const char *number = digits + a * width;
        uint64_t rest = 0;
        for (size_t i = 0; i < width; i++) {
            rest = rest * 10 + (uint64_t)(number[i] - '0');
            if (rest >> 59)
                rest %= modulus;
        }
        out[a] = (uint32_t)(rest % modulus);
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 100000, WIDTH = 30 };
static char digits[N * WIDTH];
static uint32_t out[N];
void prepare(void)
{
    for (int i = 0; i < N * WIDTH; i++)
        digits[i] = (char)('0' + draw(10));
}
double run(void)
{
    residues(digits, N, WIDTH, 97, out);
    return out[0] + 100.0 * out[N - 1];
}
#endif
