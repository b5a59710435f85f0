/* Decodes 4-bit delta codes to audio samples, with one step size for the block. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
void decode_block(const uint8_t *codes, size_t count, int step, float *samples)
{
    float unit = (float)step / 32768, value = 0;
    for (size_t i = 0; i < count; i++) {
        float delta = unit / 8;
        if (codes[i] & 4) /* STALL bad_speculation */
            delta += unit;
        if (codes[i] & 2) /* STALL bad_speculation */
            delta += unit / 2;
        if (codes[i] & 1) /* STALL bad_speculation */
            delta += unit / 4;
        value += codes[i] & 8 ? -delta : delta;
        samples[i] = value;
    }
}
#else
void decode_block(const uint8_t *codes, size_t count, int step, float *samples)
{
    float unit = (float)step / 32768, value = 0, deltas[16];
    for (int code = 0; code < 8; code++) {
        deltas[code] = unit * (float)(2 * code + 1) / 8;
        deltas[code + 8] = -deltas[code];
    }
    for (size_t i = 0; i < count; i++) {
        value += deltas[codes[i] & 15];
        samples[i] = value;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 600000 };
static uint8_t codes[N];
static float samples[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        codes[i] = (uint8_t)draw(16);
}
double run(void)
{
    decode_block(codes, N, 16, samples);
    return samples[N / 2] + samples[N - 1];
}
#endif
