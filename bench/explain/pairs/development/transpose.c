/* Transposes a square matrix. */
#include <stddef.h>
#include <stdint.h>

enum { N = 2048, TILE = 16 };

#ifndef AFTER
void transpose(float to[N][N], float from[N][N])
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            to[j][i] = from[i][j]; /* STALL back_end */
}
#else
void transpose(float to[N][N], float from[N][N])
{
    for (int row = 0; row < N; row += TILE)
        for (int column = 0; column < N; column += TILE)
            for (int j = column; j < column + TILE; j++)
                for (int i = row; i < row + TILE; i++)
                    to[j][i] = from[i][j];
}
#endif

#ifdef DRIVER
#include "pair.h"

static float a[N][N], b[N][N];
void prepare(void)
{
    for (int i = 0; i < N * N; i++)
        a[i / N][i % N] = (float)(i % 1001);
}
double run(void)
{
    transpose(b, a);
    return b[3][900];
}
#endif
