/* Writes the reverse complement of a strand of DNA. */
#include <stddef.h>

#ifndef AFTER
void reverse_complement(const char *strand, size_t length, char *out)
{
    for (const char *p = strand + length; p != strand;) {
        char base = *--p;
        if (base == 'A') /* STALL bad_speculation */
            *out++ = 'T';
        else if (base == 'C') /* STALL bad_speculation */
            *out++ = 'G';
        else if (base == 'G') /* STALL bad_speculation */
            *out++ = 'C';
        else if (base == 'T')
            *out++ = 'A';
        else if (base != '\n')
            *out++ = 'N';
    }
    *out = '\0';
}
#else
void reverse_complement(const char *strand, size_t length, char *out)
{
    char complement[256];
    for (int c = 0; c < 256; c++)
        complement[c] = 'N';
    complement['A'] = 'T';
    complement['C'] = 'G';
    complement['G'] = 'C';
    complement['T'] = 'A';
    for (const char *p = strand + length; p != strand;) {
        unsigned char base = (unsigned char)*--p;
        *out = complement[base];
        out += base != '\n';
    }
    *out = '\0';
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1500000 };
static char strand[N], out[N + 1];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        strand[i] = "ACGT\n"[i % 61 == 60 ? 4 : draw(4)];
}
double run(void)
{
    double sum = 0;
    reverse_complement(strand, N, out);
    for (int i = 0; i < N; i += 997)
        sum += out[i];
    return sum;
}
#endif
