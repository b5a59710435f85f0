/* Computes the parity block of a stripe of disks. */
#include <stddef.h>
#include <stdint.h>

enum { BLOCK = 4096 };

struct stripe {
    int disks;
    uint8_t *data[8];
    uint8_t *parity;
};

#ifndef AFTER
void compute_parity(struct stripe *stripe)
{
    for (size_t i = 0; i < BLOCK; i++)
        stripe->parity[i] = 0;
    for (int disk = 0; disk < stripe->disks; disk++)
        for (size_t i = 0; i < BLOCK; i++)
            stripe->parity[i] ^= stripe->data[disk][i]; /* STALL retiring */
}
#else
static void xor_block(uint8_t *restrict into, const uint8_t *restrict from)
{
    for (size_t i = 0; i < BLOCK; i++)
        into[i] ^= from[i];
}

void compute_parity(struct stripe *stripe)
{
    uint8_t *parity = stripe->parity;
    for (size_t i = 0; i < BLOCK; i++)
        parity[i] = 0;
    for (int disk = 0; disk < stripe->disks; disk++)
        xor_block(parity, stripe->data[disk]);
}
#endif

#ifdef DRIVER
#include "pair.h"

static uint8_t blocks[8][BLOCK], parity[BLOCK];
static struct stripe stripe = {.disks = 8, .parity = parity};
void prepare(void)
{
    for (int disk = 0; disk < 8; disk++) {
        stripe.data[disk] = blocks[disk];
        for (int i = 0; i < BLOCK; i++)
            blocks[disk][i] = (uint8_t)draw(256);
    }
}
double run(void)
{
    for (int i = 0; i < 300; i++)
        compute_parity(&stripe);
    return parity[0] + 256 * parity[BLOCK - 1];
}
#endif
