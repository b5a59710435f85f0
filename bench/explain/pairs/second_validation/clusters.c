/* Counts the runs of adjacent clusters in a file's allocation chain. */
#include <stdint.h>

static const uint32_t END_OF_CHAIN = 0x0fffffff;

#ifndef AFTER
unsigned count_fragments(const uint32_t *table, const uint32_t *firsts, int files)
{
    unsigned fragments = 0;
    for (int f = 0; f < files; f++) {
        uint32_t cluster = firsts[f];
        while (cluster != END_OF_CHAIN) {
            uint32_t next = table[cluster]; /* STALL back_end */
            fragments += next != cluster + 1;
            cluster = next;
        }
    }
    return fragments;
}
#else
unsigned count_fragments(const uint32_t *table, const uint32_t *firsts, int files)
{
    unsigned fragments = 0;
    for (int f = 0; f < files; f += 8) {
        uint32_t at[8];
        for (int k = 0; k < 8; k++)
            at[k] = f + k < files ? firsts[f + k] : END_OF_CHAIN;
        for (int live = 1; live;) {
            live = 0;
            for (int k = 0; k < 8; k++) {
                if (at[k] == END_OF_CHAIN)
                    continue;
                uint32_t next = table[at[k]];
                fragments += next != at[k] + 1;
                at[k] = next;
                live = 1;
            }
        }
    }
    return fragments;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1 << 20, FILES = 256, LENGTH = N / FILES };
static uint32_t table[N], place[N], firsts[FILES];
void prepare(void)
{
    for (uint32_t i = 0; i < N; i++) {
        uint32_t j = draw(i + 1);
        place[i] = place[j];
        place[j] = i;
    }
    for (int i = 0; i < N; i++)
        table[place[i]] = (i + 1) % LENGTH ? place[i + 1] : END_OF_CHAIN;
    for (size_t f = 0; f < FILES; f++)
        firsts[f] = place[f * LENGTH];
}
double run(void)
{
    return count_fragments(table, firsts, FILES);
}
#endif
