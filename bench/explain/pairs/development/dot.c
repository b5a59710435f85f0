/* A dot product. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
float dot(const float *a, const float *b, int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i]; /* STALL back_end */
    return sum;
}
#else
float dot(const float *a, const float *b, int count)
{
    float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
    int i = 0;
    for (; i + 3 < count; i += 4) {
        s0 += a[i] * b[i];
        s1 += a[i + 1] * b[i + 1];
        s2 += a[i + 2] * b[i + 2];
        s3 += a[i + 3] * b[i + 3];
    }
    for (; i < count; i++)
        s0 += a[i] * b[i];
    return s0 + s1 + s2 + s3;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 20000 };
static float a[N], b[N];
void prepare(void)
{
    for (int i = 0; i < N; i++) {
        a[i] = (float)draw(8);
        b[i] = (float)draw(8);
    }
}
double run(void)
{
    double sum = 0;
    for (int i = 0; i < 200; i++)
        sum += dot(a, b, N);
    return sum;
}
#endif
