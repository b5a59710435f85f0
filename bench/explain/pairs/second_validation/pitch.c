/* Finds the lag at which a frame of audio best matches itself. */

#ifndef AFTER
int best_lag(const float *frame, int window, int lags)
{
    int best = 0;
    float best_match = 0;
    for (int lag = 20; lag < lags; lag++) {
        float match = 0;
        for (int i = 0; i < window; i++)
            match += frame[i] * frame[i + lag]; /* STALL back_end */
        if (match > best_match) {
            best_match = match;
            best = lag;
        }
    }
    return best;
}
#else
int best_lag(const float *frame, int window, int lags)
{
    int best = 0;
    float best_match = 0;
    for (int lag = 20; lag < lags; lag++) {
        const float *later = frame + lag;
        float part[4] = {0};
        int i = 0;
        for (; i + 4 <= window; i += 4)
            for (int k = 0; k < 4; k++)
                part[k] += frame[i + k] * later[i + k];
        float match = part[0] + part[1] + part[2] + part[3];
        for (; i < window; i++)
            match += frame[i] * later[i];
        if (match > best_match) {
            best_match = match;
            best = lag;
        }
    }
    return best;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { WINDOW = 4096, LAGS = 1500 };
static float frame[WINDOW + LAGS];
void prepare(void)
{
    for (int i = 0; i < WINDOW + LAGS; i++)
        frame[i] = i < 777 ? (float)draw(200) - 100 : frame[i - 777];
}
double run(void)
{
    return best_lag(frame, WINDOW, LAGS);
}
#endif
