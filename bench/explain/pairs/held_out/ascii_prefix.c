/* Measures how much of a text is plain ASCII before its first multibyte character. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
size_t ascii_prefix(const uint8_t *text, size_t length)
{
    size_t at = 0;
    for (; at < length; at++) { /* STALL retiring */
        if (text[at] & 0x80)    /* STALL retiring */
            break;
    }
    return at;
}
#else
size_t ascii_prefix(const uint8_t *text, size_t length)
{
    size_t at = 0;
    for (; at + 64 <= length; at += 64) {
        uint8_t seen = 0;
        for (size_t k = 0; k < 64; k++)
            seen |= text[at + k];
        if (seen & 0x80)
            break;
    }
    while (at < length && !(text[at] & 0x80))
        at++;
    return at;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { FILES = 16, SIZE = 100000, PASSES = 10 };
static uint8_t files[FILES][SIZE];
void prepare(void)
{
    for (int f = 0; f < FILES; f++) {
        for (int i = 0; i < SIZE; i++)
            files[f][i] = (uint8_t)(32 + draw(95));
        files[f][SIZE / 2 + draw(SIZE / 2)] = 0xC3;
    }
}
double run(void)
{
    size_t total = 0;
    for (int k = 0; k < FILES * PASSES; k++)
        total += ascii_prefix(files[k % FILES], SIZE);
    return (double)total;
}
#endif
