/* Writes a column of counters as comma-separated text. */
#include <stddef.h>
#include <stdio.h>

#ifndef AFTER
size_t write_row(char *text, size_t room, const unsigned *values, int count)
{
    size_t used = 0;
    for (int i = 0; i < count && room - used > 12; i++) {
        int length = snprintf(text + used, room - used, "%u", values[i]); /* STALL retiring */
        used += (size_t)length;
        text[used++] = i + 1 < count ? ',' : '\n';
    }
    return used;
}
#else
size_t write_row(char *text, size_t room, const unsigned *values, int count)
{
    size_t used = 0;
    for (int i = 0; i < count && room - used > 12; i++) {
        char digits[10];
        int length = 0;
        unsigned value = values[i];
        do {
            digits[length++] = (char)('0' + value % 10);
            value /= 10;
        } while (value);
        while (length)
            text[used++] = digits[--length];
        text[used++] = i + 1 < count ? ',' : '\n';
    }
    return used;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 150000 };
static unsigned values[N];
static char text[12 * N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        values[i] = draw(1000000);
}
double run(void)
{
    return (double)write_row(text, sizeof text, values, N);
}
#endif
