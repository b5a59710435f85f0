/* The total of each column of a table. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
void column_totals(const double *table, int rows, int columns, double *totals)
{
    for (int c = 0; c < columns; c++)
        for (int r = 0; r < rows; r++)
            totals[c] += table[r * columns + c]; /* STALL back_end */
}
#else
void column_totals(const double *table, int rows, int columns, double *totals)
{
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < columns; c++)
            totals[c] += table[r * columns + c];
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 2000 };
static double table[N * N], totals[N];
void prepare(void)
{
    for (int i = 0; i < N * N; i++)
        table[i] = i % 97;
}
double run(void)
{
    column_totals(table, N, N, totals);
    return totals[5];
}
#endif
