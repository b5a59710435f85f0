/* Counts the bases of a DNA read. */

struct composition {
    long a, c, g, t, unknown;
};

#ifndef AFTER
void count_bases(const char *read, long length, struct composition *out)
{
    struct composition n = {0};
    for (long i = 0; i < length; i++) {
        if (read[i] == 'A') /* STALL bad_speculation */
            n.a++;
        else if (read[i] == 'C') /* STALL bad_speculation */
            n.c++;
        else if (read[i] == 'G') /* STALL bad_speculation */
            n.g++;
        else if (read[i] == 'T')
            n.t++;
        else
            n.unknown++;
    }
    *out = n;
}
#else
void count_bases(const char *read, long length, struct composition *out)
{
    long seen[256] = {0};
    for (long i = 0; i < length; i++)
        seen[(unsigned char)read[i]]++;
    *out = (struct composition){seen['A'], seen['C'], seen['G'], seen['T'], 0};
    out->unknown = length - out->a - out->c - out->g - out->t;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1200000 };
static char bases[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        bases[i] = "ACGT"[draw(4)];
}
double run(void)
{
    struct composition n;
    count_bases(bases, N, &n);
    return (double)(n.a + 2 * n.c + 3 * n.g + 4 * n.t + n.unknown);
}
#endif
