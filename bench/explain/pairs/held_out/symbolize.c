/* Attributes sampled addresses to the functions that hold them. */
#include <stddef.h>
#include <stdint.h>

struct symbol {
    uint32_t start, hits;
};

#ifndef AFTER
void attribute(struct symbol *symbols, size_t count, const uint32_t *addresses, size_t samples)
{
    for (size_t s = 0; s < samples; s++) {
        uint32_t address = addresses[s];
        size_t low = 0, high = count;
        while (low < high) {
            size_t middle = low + (high - low) / 2;
            if (symbols[middle].start == address) {
                low = middle + 1;
                break;
            }
            if (symbols[middle].start < address) /* STALL bad_speculation */
                low = middle + 1;
            else
                high = middle;
        }
        symbols[low - 1].hits++;
    }
}
#else
void attribute(struct symbol *symbols, size_t count, const uint32_t *addresses, size_t samples)
{
    for (size_t s = 0; s < samples; s++) {
        uint32_t address = addresses[s];
        size_t at = 0;
        for (size_t left = count; left > 1; left -= left / 2)
            at += left / 2 & -(size_t)(symbols[at + left / 2].start <= address);
        symbols[at].hits++;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { SYMBOLS = 1000, N = 200000 };
static struct symbol symbols[SYMBOLS];
static uint32_t addresses[N];
void prepare(void)
{
    for (int i = 1; i < SYMBOLS; i++)
        symbols[i].start = symbols[i - 1].start + 16 + draw(900);
    for (int i = 0; i < N; i++)
        addresses[i] = draw(symbols[SYMBOLS - 1].start);
}
double run(void)
{
    attribute(symbols, SYMBOLS, addresses, N);
    return symbols[3].hits + 1000.0 * symbols[700].hits;
}
#endif
