/* Counts the clusters that each file takes up, by following its chain in the allocation table. */
#include <stdint.h>

enum { END_OF_CHAIN = 0, FILES = 16 };

#ifndef AFTER
static uint32_t chain_length(const uint32_t *table, uint32_t cluster)
{
    uint32_t length = 0;
    while (cluster != END_OF_CHAIN) {
        cluster = table[cluster]; /* STALL back_end */
        length++;
    }
    return length;
}

void measure_files(const uint32_t *table, const uint32_t *first, uint32_t *lengths)
{
    for (int file = 0; file < FILES; file++)
        lengths[file] = chain_length(table, first[file]);
}
#else
void measure_files(const uint32_t *table, const uint32_t *first, uint32_t *lengths)
{
    uint32_t at[FILES], live = 1;
    for (int file = 0; file < FILES; file++) {
        at[file] = first[file];
        lengths[file] = 0;
    }
    while (live) {
        live = 0;
        for (int file = 0; file < FILES; file++) {
            if (at[file] == END_OF_CHAIN)
                continue;
            at[file] = table[at[file]];
            lengths[file]++;
            live = 1;
        }
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1 << 21, USED = 400000 };
static uint32_t table[N], order[N], first[FILES], lengths[FILES];
void prepare(void)
{
    for (uint32_t i = 0; i < N - 1; i++) {
        uint32_t other = draw(i + 1);
        order[i] = order[other];
        order[other] = i + 1;
    }
    for (int i = 0; i < USED; i++) {
        uint32_t file = draw(FILES);
        table[order[i]] = first[file];
        first[file] = order[i];
    }
}
double run(void)
{
    measure_files(table, first, lengths);
    return lengths[0] + 2.0 * lengths[FILES - 1];
}
#endif
