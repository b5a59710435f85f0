/* Finds the lag at which a voice frame is most like itself. */

#ifndef AFTER
int pitch_period(const float *frame, int length, int shortest, int longest)
{
    int period = shortest;
    float best = 0;
    for (int lag = shortest; lag <= longest; lag++) {
        const float *later = frame + lag;
        float likeness = 0;
        for (int i = 0; i < length - lag; i++)
            likeness += frame[i] * later[i]; /* STALL back_end */
        if (likeness > best) {
            best = likeness;
            period = lag;
        }
    }
    return period;
}
#else
int pitch_period(const float *frame, int length, int shortest, int longest)
{
    int period = shortest;
    float best = 0;
    for (int lag = shortest; lag <= longest; lag++) {
        const float *later = frame + lag;
        float part[8] = {0}, likeness = 0;
        long i = 0;
        for (; i + 8 <= length - lag; i += 8) {
            for (int k = 0; k < 4; k++)
                part[k] += frame[i + k] * later[i + k];
            for (int k = 4; k < 8; k++)
                part[k] += frame[i + k] * later[i + k];
        }
        for (; i < length - lag; i++)
            likeness += frame[i] * later[i];
        for (int k = 0; k < 8; k++)
            likeness += part[k];
        if (likeness > best) {
            best = likeness;
            period = lag;
        }
    }
    return period;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 8192 };
static float frame[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        frame[i] = (float)(i % 441) - 320 + (float)draw(200);
}
double run(void)
{
    return pitch_period(frame, N, 100, 1000);
}
#endif
