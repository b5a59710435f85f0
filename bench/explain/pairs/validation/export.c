/* Writes a column of numbers as text, one to a line, and returns its length. */
#include <stddef.h>
#include <stdio.h>

enum { LONGEST_LINE = 12 };

#ifndef AFTER
size_t write_column(const unsigned *values, size_t rows, char *text, size_t capacity)
{
    size_t used = 0;
    for (size_t row = 0; row < rows; row++) {
        if (capacity - used < LONGEST_LINE)
            break;
        int length = snprintf(text + used, LONGEST_LINE, "%u\n", values[row]); /* STALL retiring */
        used += (size_t)length;
    }
    return used;
}
#else
size_t write_column(const unsigned *values, size_t rows, char *text, size_t capacity)
{
    size_t used = 0;
    for (size_t row = 0; row < rows; row++) {
        if (capacity - used < LONGEST_LINE)
            break;
        char digits[LONGEST_LINE];
        int length = 0;
        unsigned value = values[row];
        do {
            digits[length++] = (char)('0' + value % 10);
            value /= 10;
        } while (value);
        while (length)
            text[used++] = digits[--length];
        text[used++] = '\n';
        text[used] = '\0';
    }
    return used;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 150000 };
static unsigned values[N];
static char text[N * LONGEST_LINE];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        values[i] = draw(1000000);
}
double run(void)
{
    return (double)write_column(values, N, text, sizeof text);
}
#endif
