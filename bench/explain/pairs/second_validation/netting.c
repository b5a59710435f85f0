/* Nets what each two banks owe each other. */
#include <stdint.h>
#include <string.h>

enum { BANKS = 2048 };
int32_t owed[BANKS][BANKS];

#ifndef AFTER
int64_t net_exposure(void)
{
    int64_t exposure = 0;
    for (int a = 0; a < BANKS; a++) {
        for (int b = 0; b < BANKS; b++) {
            int32_t out = owed[a][b];
            int32_t in = owed[b][a]; /* STALL back_end */
            exposure += out > in ? out - in : 0;
        }
    }
    return exposure;
}
#else
int64_t net_exposure(void)
{
    int64_t exposure = 0;
    enum { TILE = 64 };
    int32_t in[TILE][TILE];
    for (int a0 = 0; a0 < BANKS; a0 += TILE)
        for (int b0 = 0; b0 < BANKS; b0 += TILE) {
            for (int b = 0; b < TILE; b++)
                memcpy(in[b], &owed[b0 + b][a0], sizeof in[b]);
            for (int a = 0; a < TILE; a++)
                for (int b = 0; b < TILE; b++) {
                    int32_t net = owed[a0 + a][b0 + b] - in[b][a];
                    exposure += net > 0 ? net : 0;
                }
        }
    return exposure;
}
#endif

#ifdef DRIVER
#include "pair.h"

void prepare(void)
{
    for (int a = 0; a < BANKS; a++)
        for (int b = 0; b < BANKS; b++)
            owed[a][b] = (int32_t)draw(100000);
}
double run(void)
{
    return (double)net_exposure();
}
#endif
