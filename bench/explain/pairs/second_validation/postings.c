/* Counts the documents that two sorted posting lists share. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
size_t shared_documents(const uint32_t *a, const uint32_t *a_end, const uint32_t *b,
                        const uint32_t *b_end)
{
    size_t shared = 0;
    while (a < a_end && b < b_end) {
        if (*a < *b) { /* STALL bad_speculation */
            a++;
        } else if (*a > *b) { /* STALL bad_speculation */
            b++;
        } else {
            shared++;
            a++;
            b++;
        }
    }
    return shared;
}
#else
size_t shared_documents(const uint32_t *a, const uint32_t *a_end, const uint32_t *b,
                        const uint32_t *b_end)
{
    size_t shared = 0;
    while (a_end - a >= 4 && b_end - b >= 4) {
        unsigned matches = 0;
        for (int k = 0; k < 4; k++)
            matches += (a[k] == b[0]) + (a[k] == b[1]) + (a[k] == b[2]) + (a[k] == b[3]);
        shared += matches;
        uint32_t x = a[3], y = b[3];
        a += (size_t)(x <= y) * 4;
        b += (size_t)(y <= x) * 4;
    }
    while (a < a_end && b < b_end) {
        uint32_t x = *a, y = *b;
        shared += x == y;
        a += x <= y;
        b += y <= x;
    }
    return shared;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 600000 };
static uint32_t left[N], right[N];
void prepare(void)
{
    for (int i = 1; i < N; i++) {
        left[i] = left[i - 1] + 1 + draw(4);
        right[i] = right[i - 1] + 1 + draw(4);
    }
}
double run(void)
{
    return (double)shared_documents(left, left + N, right, right + N);
}
#endif
