/* Finds the period of a voice, as the lag at which a frame best matches itself. */

#ifndef AFTER
static float correlate(const float *a, const float *b, int length)
{
    float sum = 0;
    while (length-- > 0)
        sum += *a++ * *b++; /* STALL back_end */
    return sum;
}
#else
static float correlate(const float *a, const float *b, int length)
{
    float part[8] = {0}, sum = 0;
    for (; length >= 8; length -= 8, a += 8, b += 8) {
        for (int k = 0; k < 4; k++)
            part[k] += a[k] * b[k];
        for (int k = 4; k < 8; k++)
            part[k] += a[k] * b[k];
    }
    while (length-- > 0)
        sum += *a++ * *b++;
    for (int k = 0; k < 8; k++)
        sum += part[k];
    return sum;
}
#endif

int find_period(const float *frame, int length, int shortest, int longest)
{
    int period = 0;
    float best = 0;
    for (int lag = shortest; lag <= longest; lag++) {
        float match = correlate(frame, frame + lag, length - lag);
        if (match > best) {
            best = match;
            period = lag;
        }
    }
    return period;
}

#ifdef DRIVER
#include "pair.h"

enum { N = 4096 };
static float frame[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        frame[i] = (float)(i % 218 - 109) + (float)draw(10);
}
double run(void)
{
    return find_period(frame, N, 40, 1000) + find_period(frame, N, 300, 1300);
}
#endif
