/* Folds a data stripe of a disk array into its parity stripe. */
#include <stddef.h>
#include <stdint.h>

struct stripe {
    uint8_t *bytes;
    size_t size;
};

#ifndef AFTER
void fold_parity(struct stripe *parity, const struct stripe *data)
{
    for (size_t i = 0; i < parity->size; i++)
        parity->bytes[i] ^= data->bytes[i]; /* STALL retiring */
}
#else
static void fold(uint8_t *restrict into, const uint8_t *restrict from, size_t size)
{
    size_t i = 0;
    for (; i + 16 <= size; i += 16)
        for (size_t k = 0; k < 16; k++)
            into[i + k] ^= from[i + k];
    for (; i < size; i++)
        into[i] ^= from[i];
}

void fold_parity(struct stripe *parity, const struct stripe *data)
{
    fold(parity->bytes, data->bytes, parity->size);
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { SIZE = 65536, STRIPES = 120 };
static uint8_t disks[STRIPES][SIZE], sum[SIZE];
void prepare(void)
{
    for (int s = 0; s < STRIPES; s++)
        for (int i = 0; i < SIZE; i++)
            disks[s][i] = (uint8_t)draw(256);
}
double run(void)
{
    struct stripe parity = {sum, SIZE};
    for (int s = 0; s < STRIPES; s++)
        fold_parity(&parity, &(struct stripe){disks[s], SIZE});
    return sum[0] + 256.0 * sum[SIZE - 1];
}
#endif
