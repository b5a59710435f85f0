/* Computes a polynomial hash of a response body. */
#include <stddef.h>
#include <stdint.h>

struct buffer {
    const unsigned char *data;
    size_t length;
};

#ifndef AFTER
uint64_t body_tag(struct buffer body)
{
    const uint64_t prime = 0x100000001b3;
    uint64_t tag = body.length;
    for (size_t i = 0; i < body.length; i++)
        tag = tag * prime + body.data[i]; /* STALL back_end */
    return tag ^ tag >> 32;
}
#else
uint64_t body_tag(struct buffer body)
{
    const uint64_t p1 = 0x100000001b3, p2 = p1 * p1, p3 = p2 * p1, p4 = p2 * p2;
    const unsigned char *d = body.data;
    uint64_t tag = body.length;
    size_t i = 0;
    for (; i + 4 <= body.length; i += 4)
        tag = tag * p4 + (d[i] * p3 + d[i + 1] * p2 + d[i + 2] * p1 + d[i + 3]);
    for (; i < body.length; i++)
        tag = tag * p1 + d[i];
    return tag ^ tag >> 32;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 4000000 };
static unsigned char data[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        data[i] = (unsigned char)draw(256);
}
double run(void)
{
    return (double)(body_tag((struct buffer){data, N}) % 9973);
}
#endif
