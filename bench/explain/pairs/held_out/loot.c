/* Picks the item that each random roll drops, from a short table of cumulative odds. */
#include <stdint.h>

struct loot_table {
    int kinds;
    uint32_t cumulative[8];
    int worth[8];
};

#ifndef AFTER
long worth_of_drops(const struct loot_table *t, const uint32_t *rolls, int count)
{
    long worth = 0;
    for (int i = 0; i < count; i++) {
        int kind = 0;
        while (kind < t->kinds - 1 && rolls[i] >= t->cumulative[kind]) /* STALL bad_speculation */
            kind++;
        worth += t->worth[kind];
    }
    return worth;
}
#else
long worth_of_drops(const struct loot_table *t, const uint32_t *rolls, int count)
{
    uint32_t limits[8];
    for (int k = 0; k < 8; k++)
        limits[k] = k < t->kinds - 1 ? t->cumulative[k] : UINT32_MAX;
    long worth = 0;
    for (int i = 0; i < count; i++) {
        int kind = 0;
        for (int k = 0; k < 8; k++)
            kind += rolls[i] >= limits[k];
        worth += t->worth[kind];
    }
    return worth;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1000000 };
static uint32_t rolls[N];
static const struct loot_table table = {
    8, {200, 380, 540, 680, 800, 900, 960, 1000}, {1, 2, 5, 10, 25, 60, 200, 900}};
void prepare(void)
{
    for (int i = 0; i < N; i++)
        rolls[i] = draw(1000);
}
double run(void)
{
    return (double)worth_of_drops(&table, rolls, N);
}
#endif
