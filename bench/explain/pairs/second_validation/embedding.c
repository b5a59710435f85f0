/* Averages the embedding vectors of a document's words. */

enum { DIMS = 16 };

#ifndef AFTER
void mean_embedding(const float (*table)[DIMS], const int *words, int count, float *restrict mean)
{
    for (int d = 0; d < DIMS; d++)
        mean[d] = 0;
    for (int w = 0; w < count; w++) {
        const float *vector = table[words[w]]; /* STALL back_end */
        for (int d = 0; d < DIMS; d++)
            mean[d] += vector[d]; /* STALL back_end */
    }
    for (int d = 0; d < DIMS; d++)
        mean[d] /= (float)count;
}
#else
void mean_embedding(const float (*table)[DIMS], const int *words, int count, float *restrict mean)
{
    for (int d = 0; d < DIMS; d++)
        mean[d] = 0;
    for (int w = 0; w < count; w++) {
        if (w + 32 < count)
            __builtin_prefetch(table[words[w + 32]]);
        const float *vector = table[words[w]];
        for (int d = 0; d < DIMS; d++)
            mean[d] += vector[d];
    }
    for (int d = 0; d < DIMS; d++)
        mean[d] /= (float)count;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { VOCABULARY = 1500000, N = 800000 };
static _Alignas(64) float table[VOCABULARY][DIMS];
static int words[N];
void prepare(void)
{
    for (int v = 0; v < VOCABULARY; v++)
        table[v][v % DIMS] = (float)draw(8);
    for (int i = 0; i < N; i++)
        words[i] = (int)draw(VOCABULARY);
}
double run(void)
{
    float mean[DIMS];
    mean_embedding(table, words, N, mean);
    return mean[0] + mean[9];
}
#endif
