/* Picks an item for each roll from cumulative drop chances. */
#include <stddef.h>
#include <stdint.h>

enum { ITEMS = 16 };
float cumulative[ITEMS];

#ifndef AFTER
void pick_loot(const float *rolls, size_t count, uint8_t *drops)
{
    for (size_t r = 0; r < count; r++) {
        int item;
        for (item = 0; item < ITEMS - 1; item++)
            if (rolls[r] < cumulative[item]) /* STALL bad_speculation */
                break;
        drops[r] = (uint8_t)item;
    }
}
#else
void pick_loot(const float *rolls, size_t count, uint8_t *drops)
{
    for (size_t r = 0; r < count; r++) {
        int item = 0;
        for (int k = 0; k < ITEMS; k++)
            item += rolls[r] >= cumulative[k];
        drops[r] = (uint8_t)item;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 700000 };
static float rolls[N];
static uint8_t drops[N];
void prepare(void)
{
    for (int k = 0; k < ITEMS; k++)
        cumulative[k] = (float)(k + 1) / ITEMS;
    for (int i = 0; i < N; i++)
        rolls[i] = (float)draw(10000) / 10000;
}
double run(void)
{
    pick_loot(rolls, N, drops);
    double sum = 0;
    for (int i = 0; i < 100; i++)
        sum += drops[i];
    return sum;
}
#endif
