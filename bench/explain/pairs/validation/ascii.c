/* Measures how much of a text is plain ASCII, before its first multi-byte character. */
#include <stddef.h>

#ifndef AFTER
size_t ascii_prefix(const unsigned char *text, size_t length)
{
    size_t i;
    for (i = 0; i < length; i++) { /* STALL retiring */
        if (text[i] & 0x80)        /* STALL retiring */
            break;
    }
    return i;
}
#else
size_t ascii_prefix(const unsigned char *text, size_t length)
{
    size_t i = 0;
    for (; i + 128 <= length; i += 128) {
        unsigned char seen = 0;
        for (size_t k = 0; k < 128; k++)
            seen |= text[i + k];
        if (seen & 0x80)
            break;
    }
    while (i < length && !(text[i] & 0x80))
        i++;
    return i;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 100000 };
static unsigned char text[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        text[i] = (unsigned char)(' ' + draw(95));
    text[N - 321] = 0xC3;
}
double run(void)
{
    size_t sum = 0;
    for (int i = 0; i < 150; i++)
        sum += ascii_prefix(text, N);
    return (double)sum;
}
#endif
