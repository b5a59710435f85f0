/* Computes a basic block's live-in set from its live-out, use and def sets. */
#include <stddef.h>
#include <stdint.h>

struct bitset {
    uint32_t *words;
    uint32_t size;
};

#ifndef AFTER
void update_live_in(struct bitset *in, const struct bitset *out, const struct bitset *use,
                    const struct bitset *def)
{
    for (uint32_t w = 0; w < in->size; w++) {
        in->words[w] = use->words[w] | (out->words[w] & ~def->words[w]); /* STALL retiring */
    }
}
#else
static void transfer(uint32_t *restrict in, const uint32_t *restrict out,
                     const uint32_t *restrict use, const uint32_t *restrict def, size_t size)
{
    size_t whole = size & ~(size_t)3;
    for (size_t w = 0; w < whole; w++)
        in[w] = use[w] | (out[w] & ~def[w]);
    for (size_t w = whole; w < size; w++)
        in[w] = use[w] | (out[w] & ~def[w]);
}

void update_live_in(struct bitset *in, const struct bitset *out, const struct bitset *use,
                    const struct bitset *def)
{
    transfer(in->words, out->words, use->words, def->words, in->size);
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { WORDS = 600 };
static uint32_t words[4][WORDS];
void prepare(void)
{
    for (int s = 1; s < 4; s++)
        for (int w = 0; w < WORDS; w++)
            words[s][w] = draw(UINT32_MAX);
}
double run(void)
{
    struct bitset in = {words[0], WORDS}, out = {words[1], WORDS}, use = {words[2], WORDS},
                  def = {words[3], WORDS};
    for (int i = 0; i < 12000; i++)
        update_live_in(&in, &out, &use, &def);
    return words[0][77];
}
#endif
