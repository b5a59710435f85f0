/* Finds the last cluster of each file from a volume's allocation table. */
#include <stdint.h>

#define END_OF_CHAIN UINT32_MAX

#ifndef AFTER
void last_clusters(const uint32_t *table, const uint32_t *first, int files, uint32_t *last)
{
    for (int f = 0; f < files; f++) {
        uint32_t cluster = first[f];
        while (table[cluster] != END_OF_CHAIN) /* STALL back_end */
            cluster = table[cluster];          /* STALL back_end */
        last[f] = cluster;
    }
}
#else
void last_clusters(const uint32_t *table, const uint32_t *first, int files, uint32_t *last)
{
    for (int f = 0; f < files; f++)
        last[f] = first[f];
    for (int base = 0; base < files; base += 16) {
        int end = base + 16 < files ? base + 16 : files;
        for (int moved = 1; moved;) {
            moved = 0;
            for (int f = base; f < end; f++) {
                uint32_t next = table[last[f]];
                if (next != END_OF_CHAIN) {
                    last[f] = next;
                    moved = 1;
                }
            }
        }
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { FILES = 128, SHARE = 16384, USED = 1000, N = FILES * SHARE };
static uint32_t table[N], order[N], first[FILES], last[FILES];
void prepare(void)
{
    for (uint32_t i = 0; i < N; i++) {
        uint32_t j = draw(i + 1);
        order[i] = order[j];
        order[j] = i;
    }
    for (int f = 0; f < FILES; f++) {
        const uint32_t *own = order + f * SHARE;
        int length = USED + (int)draw(400);
        first[f] = own[0];
        for (int i = 0; i < length; i++)
            table[own[i]] = own[i + 1];
        table[own[length]] = END_OF_CHAIN;
    }
}
double run(void)
{
    last_clusters(table, first, FILES, last);
    return (double)last[0] + last[FILES - 1];
}
#endif
