/* Mixes two decks of a DJ console into one block of output. */
enum { BLOCK = 1024 };

struct fader {
    float left, right;
};

#ifndef AFTER
void crossfade(const struct fader *f, const float *a, const float *b, float *out)
{
    for (int n = 0; n < BLOCK; n++)
        out[n] = f->left * a[n] + f->right * b[n]; /* STALL retiring */
}
#else
void crossfade(const struct fader *f, const float *a, const float *b, float *restrict out)
{
    float left = f->left, right = f->right;
    for (int n = 0; n < BLOCK; n++)
        out[n] = left * a[n] + right * b[n];
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { BLOCKS = 64, PASSES = 150 };
static float a[BLOCKS][BLOCK], b[BLOCKS][BLOCK], out[BLOCK];
void prepare(void)
{
    for (int k = 0; k < BLOCKS; k++)
        for (int n = 0; n < BLOCK; n++) {
            a[k][n] = (float)draw(1000);
            b[k][n] = (float)draw(1000);
        }
}
double run(void)
{
    struct fader f = {0.3F, 0.7F};
    for (int k = 0; k < BLOCKS * PASSES; k++)
        crossfade(&f, a[k % BLOCKS], b[k % BLOCKS], out);
    return out[0] + out[BLOCK - 1];
}
#endif
